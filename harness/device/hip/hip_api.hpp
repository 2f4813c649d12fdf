#pragma once

#include "device/environment.hpp"
#include "device/gpu_runtime.hpp"

#include <hip/hip_runtime_api.h>

namespace residency::device {

/// Where to look for the HIP runtime, in order.
std::vector<std::string> hip_library_names();

struct HipApi {
  using Status = hipError_t;
  using Pointer = hipDeviceptr_t;
  using Stream = hipStream_t;
  using Module = hipModule_t;
  using Function = hipFunction_t;

  static constexpr Status success = hipSuccess;
  static constexpr Status not_ready = hipErrorNotReady;

  static constexpr Status out_of_resources = hipErrorLaunchOutOfResources;
  static constexpr unsigned coherent_host_flags = hipHostMallocMapped | hipHostMallocCoherent;
  static constexpr std::string_view monitor = "amd-smi, dmesg";

  SharedLibrary library{hip_library_names()};
  RESIDENCY_ENTRY(initialise, hipInit);
  RESIDENCY_ENTRY(error_name, hipGetErrorName);
  RESIDENCY_ENTRY(runtime_version, hipRuntimeGetVersion);
  RESIDENCY_ENTRY(device_count, hipGetDeviceCount);
  RESIDENCY_ENTRY(properties, hipGetDeviceProperties);
  RESIDENCY_ENTRY(set_device, hipSetDevice);
  RESIDENCY_ENTRY(allocate, hipMalloc);
  RESIDENCY_ENTRY(free, hipFree);
  RESIDENCY_ENTRY(allocate_host, hipHostMalloc);
  RESIDENCY_ENTRY(free_host, hipHostFree);
  RESIDENCY_ENTRY(host_device_pointer, hipHostGetDevicePointer);
  RESIDENCY_ENTRY(set_bytes, hipMemsetD8Async);
  RESIDENCY_ENTRY(copy_to_host, hipMemcpyDtoHAsync);
  RESIDENCY_ENTRY(create_stream, hipStreamCreateWithFlags);
  RESIDENCY_ENTRY(create_masked_stream, hipExtStreamCreateWithCUMask);
  RESIDENCY_ENTRY(destroy_stream, hipStreamDestroy);
  RESIDENCY_ENTRY(query_stream, hipStreamQuery);
  RESIDENCY_ENTRY(load_module, hipModuleLoadData);
  RESIDENCY_ENTRY(unload_module, hipModuleUnload);
  RESIDENCY_ENTRY(module_function, hipModuleGetFunction);
  RESIDENCY_ENTRY(occupancy, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor);
  RESIDENCY_ENTRY(launch, hipModuleLaunchKernel);

  [[nodiscard]] std::string name_of_status(Status status) const { return error_name.call(status); }
  void select(int ordinal) const { check(*this, set_device, ordinal); }

  [[nodiscard]] Stream make_stream(const std::vector<std::uint32_t> &cu_mask) const {
    Stream stream{};
    if (cu_mask.empty()) {
      check(*this, create_stream, &stream, hipStreamNonBlocking);
    } else {
      check(*this, create_masked_stream, &stream, cu_mask.size(), cu_mask.data());
    }
    return stream;
  }

  /// The descriptor has already said more than HIP could.
  static void set_up(Function /*function*/, const DeviceInfo & /*info*/, Kernel & /*registers*/,
                     int & /*max_block*/) {}

  /// HIP takes no setting at launch.
  static void configure(Function /*function*/, const Kernel & /*last*/, const Kernel & /*next*/) {}
};

} // namespace residency::device
