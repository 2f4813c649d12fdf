# One library for each layer. A layer links only those before it, and measuring does not link the
# occupancy arithmetic.

function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  add_library(residency_${name} STATIC ${layer_SOURCES})
  target_link_libraries(residency_${name} PUBLIC ${layer_USES})
endfunction()

function(sources_in variable)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB found CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# A HIP runtime may need a newer libstdc++ than the system's, so a program must not load that one.
add_library(residency_static_runtime INTERFACE)
if(NOT RESIDENCY_SANITIZE)
  target_link_options(residency_static_runtime INTERFACE
                      -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

sources_in(hardware_sources hardware)
add_layer(records SOURCES util/text.cpp ${hardware_sources})
target_include_directories(residency_records PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>"
  "$<INSTALL_INTERFACE:include/residency>")
target_include_directories(residency_records SYSTEM PUBLIC
  "$<BUILD_INTERFACE:$<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>>")
target_compile_features(residency_records PUBLIC cxx_std_20)

sources_in(model_sources model)

add_layer(model SOURCES ${model_sources} USES residency_records)

sources_in(util_sources util)
list(REMOVE_ITEM util_sources util/text.cpp)
add_layer(util SOURCES ${util_sources}
          USES residency_records nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS}
               "${RESIDENCY_ZLIB_LIBRARY}")
target_compile_definitions(residency_util PUBLIC RESIDENCY_VERSION="${PROJECT_VERSION}")

sources_in(binary_sources binary)
add_layer(binary SOURCES ${binary_sources} USES residency_util
          "${RESIDENCY_ZSTD_LIBRARY}" "${RESIDENCY_ZLIB_LIBRARY}")
target_include_directories(residency_binary SYSTEM PRIVATE "${RESIDENCY_MSGPACK_INCLUDE}")

sources_in(result_sources result)
add_layer(result SOURCES ${result_sources} USES residency_util)

add_library(residency_cpu_workers MODULE device/cpu_workers.cpp)
target_include_directories(residency_cpu_workers PRIVATE .)
target_link_libraries(residency_cpu_workers PRIVATE TBB::tbb residency_static_runtime)
set_target_properties(residency_cpu_workers PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/residency")

sources_in(device_sources device device/sim)
list(REMOVE_ITEM device_sources device/cpu_workers.cpp)
if(with_hip)
  list(REMOVE_ITEM device_sources device/no_hip.cpp)
else()
  list(REMOVE_ITEM device_sources device/hip_device.cpp device/hiprtc.cpp device/amd_probes.cpp)
endif()
if(with_cuda)
  list(REMOVE_ITEM device_sources device/no_cuda.cpp)
  set_source_files_properties(device/cuda_device.cpp PROPERTIES
                              COMPILE_OPTIONS "-isystem;$<JOIN:${CUDAToolkit_INCLUDE_DIRS},;-isystem;>")
else()
  list(REMOVE_ITEM device_sources device/cuda_device.cpp)
endif()
add_layer(device SOURCES ${device_sources} $<TARGET_OBJECTS:residency_probes>
          USES residency_binary residency_result)
if(with_hip)
  target_include_directories(residency_device SYSTEM PUBLIC "${RESIDENCY_HIP_INCLUDE}")
endif()
target_compile_definitions(residency_device
  PUBLIC __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__
  PRIVATE RESIDENCY_HOST_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
          RESIDENCY_CPU_MODULE="$<TARGET_FILE_NAME:residency_cpu_workers>")
add_dependencies(residency_device residency_cpu_workers)

sources_in(measure_sources measure)
add_layer(measure SOURCES ${measure_sources} 
          USES residency_device)

sources_in(analysis_sources analysis analysis/characterise)
add_layer(analysis SOURCES ${analysis_sources} USES residency_measure residency_model)

sources_in(report_sources report)
file(GLOB assets CONFIGURE_DEPENDS report/assets/*)
list(TRANSFORM assets REPLACE "^.*/([^/]+)$" "\\1=\\0" OUTPUT_VARIABLE asset_entries)
set(code "")
residency_embed(code embedded_assets ${asset_entries})
residency_add_embedding(residency_assets report/assets.hpp "${code}" ${assets})
add_layer(report SOURCES ${report_sources} $<TARGET_OBJECTS:residency_assets> USES residency_analysis)

sources_in(cli_sources cli)
list(REMOVE_ITEM cli_sources cli/main.cpp)
add_layer(cli SOURCES ${cli_sources} USES residency_report CLI11::CLI11)

add_library(residency::model ALIAS residency_model)

add_executable(residency cli/main.cpp)
target_link_libraries(residency PRIVATE residency_cli residency_static_runtime)
