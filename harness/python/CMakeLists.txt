# The package is laid out in python/ of the build tree, and installed only as the component "python".

# pip names its own interpreter. Otherwise it is the system's, which sees the distribution's packages.
find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.9 CONFIG REQUIRED)

set(package "${PROJECT_BINARY_DIR}/python/residency")

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(residency_python MODULE WITH_SOABI ${sources})
# With a C++ runtime of its own, it loads no libstdc++ that is too old for a HIP runtime loaded later.
target_link_libraries(residency_python PRIVATE residency_report residency_static_runtime pybind11::headers)
# For the same reason it must not share pybind11's state, and so its exceptions, with other modules.
target_compile_definitions(residency_python PRIVATE PYBIND11_COMPILER_TYPE="_residency")
set_target_properties(residency_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                      INSTALL_RPATH "" INSTALL_RPATH_USE_LINK_PATH OFF)
set_source_files_properties(axis_array.cpp many_kernels.cpp PROPERTIES COMPILE_OPTIONS "${vectorising_options}")

file(MAKE_DIRECTORY "${package}")
file(GLOB python_files CONFIGURE_DEPENDS residency/*.py residency/*.pyi residency/py.typed)
foreach(file IN LISTS python_files)
  configure_file("${file}" "${package}" COPYONLY)
endforeach()
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/results" "${package}/results" SYMBOLIC)

set(into_package DESTINATION residency COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS residency_python LIBRARY ${into_package})
install(FILES ${python_files} ${into_package})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/results" ${into_package})
