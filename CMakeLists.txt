cmake_minimum_required(VERSION 3.22)
project(residency VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Measures how many waves and blocks a GPU really holds on each compute unit")

option(RESIDENCY_TESTS "Build the tests" OFF)
option(RESIDENCY_PYTHON_MODULE "Build the Python module, into python/" OFF)
option(RESIDENCY_PROGRAMS "Build the programs and their probes. A wheel goes without" ON)
option(RESIDENCY_WERROR "Treat compiler warnings as errors" OFF)
option(RESIDENCY_HIP "Build the HIP back end if its headers and a clang are found" ON)
option(RESIDENCY_CUDA "Build the CUDA back end if the toolkit is found" ON)
set(RESIDENCY_GPU_TARGETS "all" CACHE STRING "AMD targets to build probes for, such as gfx942;gfx1100")
set(RESIDENCY_CUDA_TARGETS "all" CACHE STRING "NVIDIA targets to build probes for, such as sm_90")
set(RESIDENCY_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# The build tree is laid out as an installation. A path of its own would be padded with an empty
# entry, which makes the loader search the current folder.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/residency")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    "$<$<BOOL:${RESIDENCY_WERROR}>:-Werror>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 warns falsely inside std::string (bug 105329).
  add_compile_options(-Wno-restrict)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # libstdc++ 12's std::stable_sort calls a function that it deprecates.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(RESIDENCY_SANITIZE)
  add_compile_options(-fsanitize=${RESIDENCY_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${RESIDENCY_SANITIZE})
endif()

include(cmake/dependencies.cmake)
if(RESIDENCY_PROGRAMS)
  include(cmake/probes.cmake)
else()
  include(cmake/embed.cmake)
endif()
add_subdirectory(harness)

# At -O2, GCC leaves loops of unknown length alone, and will not move a float division out of a branch.
set(vectorising_options -ftree-vectorize -fno-trapping-math)
set_source_files_properties(harness/model/batch.cpp DIRECTORY harness PROPERTIES
                            COMPILE_OPTIONS "${vectorising_options}" SKIP_PRECOMPILE_HEADERS ON)

if(RESIDENCY_PYTHON_MODULE)
  add_subdirectory(harness/python)
endif()
if(RESIDENCY_PROGRAMS)
  add_subdirectory(benchmarks)
  include(cmake/install.cmake)
endif()
if(RESIDENCY_TESTS AND RESIDENCY_PROGRAMS)
  enable_testing()
  add_subdirectory(tests)
endif()
