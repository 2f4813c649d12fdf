# One library for each folder. Each links only those before it.

# Parsing these once saves a quarter of the harness's build time. A tree with tests goes without, so
# that it shows a missing include, and so that clang-tidy can read its commands.
if(NOT RESIDENCY_TESTS)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/empty.cpp" CONTENT "")
  add_library(residency_common_headers OBJECT "${PROJECT_BINARY_DIR}/generated/empty.cpp")
  target_precompile_headers(residency_common_headers PRIVATE <algorithm> <array> <filesystem> <functional> <map>
    <memory> <numeric> <optional> <set> <span> <string> <variant> <vector> <fmt/core.h>)
  target_include_directories(residency_common_headers SYSTEM PRIVATE
    "$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>")
endif()

function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  add_library(residency_${name} STATIC ${layer_SOURCES})
  target_link_libraries(residency_${name} PUBLIC ${layer_USES})
  if(TARGET residency_common_headers)
    target_precompile_headers(residency_${name} REUSE_FROM residency_common_headers)
  endif()
endfunction()

function(sources_in variable folder)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}/*.cpp")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

function(add_folder name)
  sources_in(sources ${name})
  add_layer(${name} SOURCES ${sources} USES ${ARGN})
endfunction()

# A HIP runtime may need a newer libstdc++ than the system's, so a program must not load that one.
add_library(residency_static_runtime INTERFACE)
if(NOT RESIDENCY_SANITIZE)
  target_link_options(residency_static_runtime INTERFACE
                      -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

# The part of util/ that is installed with the model, and so needs only the standard library.
add_layer(text SOURCES util/text.cpp)
target_include_directories(residency_text PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:include/residency>")
target_include_directories(residency_text SYSTEM PUBLIC
  "$<BUILD_INTERFACE:$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>>")
target_compile_features(residency_text PUBLIC cxx_std_20)

sources_in(util_sources util)
list(REMOVE_ITEM util_sources util/text.cpp)
add_layer(util SOURCES ${util_sources} USES residency_text nlohmann_json::nlohmann_json Threads::Threads
          ${CMAKE_DL_LIBS} "${RESIDENCY_ZLIB_LIBRARY}")
target_compile_definitions(residency_util PUBLIC RESIDENCY_VERSION="${PROJECT_VERSION}")
target_include_directories(residency_util SYSTEM PRIVATE "${RESIDENCY_RAPIDJSON_INCLUDE}")

add_folder(hardware residency_text)
add_folder(model residency_hardware)
add_library(residency::model ALIAS residency_model)
add_folder(calculators residency_model)

add_folder(binary residency_hardware residency_util "${RESIDENCY_ZSTD_LIBRARY}" "${RESIDENCY_LZ4_LIBRARY}"
           "${RESIDENCY_YAML_LIBRARY}")
target_include_directories(residency_binary SYSTEM PRIVATE "${RESIDENCY_MSGPACK_INCLUDE}")

add_folder(result residency_hardware residency_util)
sources_in(import_sources import)
if(NOT RESIDENCY_PROGRAMS)
  list(REMOVE_ITEM import_sources import/profile/database.cpp) # The Python module does without SQLite.
endif()
add_layer(import SOURCES ${import_sources} USES residency_result residency_binary residency_model ${RESIDENCY_SQLITE_LIBRARY}
          Threads::Threads ${CMAKE_DL_LIBS})
add_folder(analysis residency_calculators residency_import)

file(GLOB assets CONFIGURE_DEPENDS report/web/assets/*)
list(TRANSFORM assets REPLACE "^.*/([^/]+)$" "\\1=\\0" OUTPUT_VARIABLE asset_entries)
set(code "")
residency_embed(code report::embedded_assets ${asset_entries})
residency_add_embedding(residency_assets report/web/assets.hpp "${code}" ${assets})
add_folder(report residency_analysis)
target_sources(residency_report PRIVATE $<TARGET_OBJECTS:residency_assets>)

# Nothing above this line needs a GPU's headers or compiler.
if(NOT RESIDENCY_PROGRAMS)
  return()
endif()

add_library(residency_cpu_workers MODULE device/cpu/cpu_workers.cpp)
target_include_directories(residency_cpu_workers PRIVATE .)
target_link_libraries(residency_cpu_workers PRIVATE TBB::tbb residency_static_runtime)
set_target_properties(residency_cpu_workers PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/residency")

# The devices do not link the model: a simulator that used its arithmetic could not disagree with it.
sources_in(device_sources device)
list(REMOVE_ITEM device_sources device/cpu/cpu_workers.cpp)
if(with_hip)
  list(REMOVE_ITEM device_sources device/hip/no_hip.cpp)
else()
  list(REMOVE_ITEM device_sources device/hip/hip_device.cpp device/hip/hiprtc.cpp device/hip/amd_probes.cpp)
endif()
if(with_cuda)
  list(REMOVE_ITEM device_sources device/cuda/no_cuda.cpp)
  set_source_files_properties(device/cuda/cuda_device.cpp PROPERTIES
                              COMPILE_OPTIONS "-isystem;$<JOIN:${CUDAToolkit_INCLUDE_DIRS},;-isystem;>")
else()
  list(REMOVE_ITEM device_sources device/cuda/cuda_device.cpp)
endif()
add_layer(device SOURCES ${device_sources} $<TARGET_OBJECTS:residency_probes>
          USES residency_binary residency_result)
if(with_hip)
  target_include_directories(residency_device SYSTEM PUBLIC "${RESIDENCY_HIP_INCLUDE}")
  target_compile_definitions(residency_device PUBLIC __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__)
endif()
target_compile_definitions(residency_device PRIVATE
  RESIDENCY_HOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  RESIDENCY_CPU_MODULE="$<TARGET_FILE_NAME:residency_cpu_workers>")
add_dependencies(residency_device residency_cpu_workers)

add_folder(measure residency_device residency_analysis)

sources_in(cli_sources cli)
list(REMOVE_ITEM cli_sources cli/main.cpp)
add_layer(cli SOURCES ${cli_sources} USES residency_measure residency_import residency_report CLI11::CLI11)

add_executable(residency cli/main.cpp)
target_link_libraries(residency PRIVATE residency_cli residency_static_runtime)
