option(RESIDENCY_FUZZ "Build the fuzzer, which needs clang" OFF)

find_package(GTest REQUIRED)
find_library(RESIDENCY_RAPIDCHECK rapidcheck REQUIRED)
# The system's Python, which sees the distribution's packages.
find_program(RESIDENCY_PYTHON python3 HINTS /usr/bin REQUIRED)

# Test code is not worth optimising.
add_compile_options(-O0)

if(with_hip)
  add_library(fake_hip SHARED fake_hip.cpp)
  target_link_libraries(fake_hip PRIVATE residency_device)
  target_link_options(fake_hip PRIVATE LINKER:--exclude-libs,ALL)
  target_compile_options(fake_hip PRIVATE -fvisibility=hidden)
  set(test_clang "${RESIDENCY_CLANG}")
else()
  set(test_clang "") # The tests that need the stand-in or an AMD compiler are then skipped.
endif()

set(unit_tests model batch calculators budget location measurer protocol dispatcher result_file characterise)
list(TRANSFORM unit_tests APPEND _test.cpp OUTPUT_VARIABLE unit_sources)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE residency_measure GTest::gmock GTest::gtest_main "${RESIDENCY_RAPIDCHECK}")
target_compile_definitions(unit_tests PRIVATE TEST_FIGURES_DIR="${CMAKE_CURRENT_SOURCE_DIR}/figures")
if(with_cuda)
  list(APPEND unit_tests cuda_occupancy)
  target_sources(unit_tests PRIVATE cuda_occupancy_test.cpp)
  target_include_directories(unit_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
foreach(name IN LISTS unit_tests)
  add_test(NAME ${name} COMMAND unit_tests --gtest_filter=${name}.* --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION " 0 tests from")
endforeach()

add_executable(cpu_device_test cpu_device_test.cpp)
target_link_libraries(cpu_device_test PRIVATE residency_measure GTest::gtest_main)
add_test(NAME cpu_device COMMAND cpu_device_test)
# oneTBB's own library is not instrumented, so its synchronisation cannot be seen.
if(RESIDENCY_SANITIZE STREQUAL "thread")
  target_compile_options(residency_cpu_workers PRIVATE -fno-sanitize=thread)
endif()

if(RESIDENCY_FUZZ)
  target_compile_options(residency_binary PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(fuzz_binaries fuzz_binaries.cpp)
  target_link_libraries(fuzz_binaries PRIVATE residency_binary)
  target_link_options(fuzz_binaries PRIVATE -fsanitize=fuzzer)
endif()

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cli" cli/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name "${script}")
  if(name STREQUAL "fuzz" AND NOT RESIDENCY_FUZZ)
    continue()
  endif()
  add_test(NAME cli_${name} COMMAND "${RESIDENCY_PYTHON}" -B -m unittest test_${name}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/cli")
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT
    "TEST_BUILD_DIR=${PROJECT_BINARY_DIR};TEST_KERNEL_DIR=${RESIDENCY_KERNEL_DIR};TEST_CLANG=${test_clang}")
  if(name MATCHES "^(faults|fuzz|inputs|released|traces|inspect|inspect_formats|predict|validate|profile|profile_formats)$")
    set_tests_properties(cli_${name} PROPERTIES LABELS sanitized)
  endif()
endforeach()

if(RESIDENCY_PYTHON_MODULE)
  file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/python" python/test_*.py)
  foreach(script IN LISTS scripts)
    string(REGEX REPLACE "^test_(.*)\\.py$" "\\1" name "${script}")
    add_test(NAME python_${name} COMMAND "${Python_EXECUTABLE}" -B -m unittest test_${name}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/python")
    set(search_path "${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/cli:${PROJECT_SOURCE_DIR}/examples")
    set_tests_properties(python_${name} PROPERTIES ENVIRONMENT
      "TEST_BUILD_DIR=${PROJECT_BINARY_DIR};TEST_CLANG=${test_clang};PYTHONPATH=${search_path}")
  endforeach()
endif()
