find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_path(RESIDENCY_RAPIDJSON_INCLUDE rapidjson/reader.h REQUIRED)
find_path(RESIDENCY_MSGPACK_INCLUDE msgpack.hpp REQUIRED)

# Static where possible, so that the executable can be copied to a borrowed machine.
find_library(RESIDENCY_ZSTD_LIBRARY NAMES libzstd.a zstd REQUIRED)
find_library(RESIDENCY_LZ4_LIBRARY NAMES liblz4.a lz4 REQUIRED)
find_library(RESIDENCY_YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
find_library(RESIDENCY_ZLIB_LIBRARY NAMES libz.a z REQUIRED)

# The Python module needs nothing below.
if(NOT RESIDENCY_PROGRAMS)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(TBB REQUIRED)
find_package(benchmark REQUIRED)
find_program(RESIDENCY_ZSTD zstd REQUIRED)
find_library(RESIDENCY_SQLITE_LIBRARY NAMES libsqlite3.a sqlite3 REQUIRED)

# Only HIP's prototypes are needed. The library is loaded on first use.
set(with_hip OFF)
if(RESIDENCY_HIP)
  set(rocm_roots "$ENV{ROCM_PATH}" /opt/rocm)
  find_path(RESIDENCY_HIP_INCLUDE hip/hip_runtime_api.h HINTS ${rocm_roots} PATH_SUFFIXES include)
  find_program(RESIDENCY_CLANG NAMES amdclang clang-22 clang-21 clang-20 clang-19 clang-18 clang-17 clang
               HINTS ${rocm_roots} PATH_SUFFIXES llvm/bin bin
               DOC "A clang with the AMDGPU back end, for the probes")
  if(RESIDENCY_HIP_INCLUDE AND RESIDENCY_CLANG)
    set(with_hip ON)
  else()
    message(WARNING "This build cannot measure AMD GPUs, which takes HIP's headers and clang 17 or later.")
  endif()
endif()
message(STATUS "HIP back end: ${with_hip}")

set(with_cuda OFF)
if(RESIDENCY_CUDA)
  find_package(CUDAToolkit 12.4 QUIET) # The first with __maxnreg__.
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(with_cuda ON)
  endif()
endif()
message(STATUS "CUDA back end: ${with_cuda}")
