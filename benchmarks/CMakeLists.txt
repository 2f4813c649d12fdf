add_executable(residency-bench residency_bench.cpp)
target_link_libraries(residency-bench PRIVATE residency_cli benchmark::benchmark)

add_executable(residency-speed residency_speed.cpp)
target_link_libraries(residency-speed PRIVATE residency_cli residency_static_runtime)

# It is built only when asked for by name. Its peer is a header of the CUDA toolkit.
if(with_cuda)
  add_executable(residency-model-speed EXCLUDE_FROM_ALL model_speed.cpp)
  target_link_libraries(residency-model-speed PRIVATE residency_model)
  target_include_directories(residency-model-speed SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
