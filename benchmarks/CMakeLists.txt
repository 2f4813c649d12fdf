add_executable(residency-bench residency_bench.cpp)
target_link_libraries(residency-bench PRIVATE residency_cli benchmark::benchmark)

add_executable(residency-speed residency_speed.cpp)
target_link_libraries(residency-speed PRIVATE residency_cli residency_static_runtime)
