#pragma once

#include "hardware/kernel.hpp"

#include <cuda_occupancy.h>

// NVIDIA's own calculator: the peer of the model's benchmark, and the reference of its test.
namespace residency {

/// What a device would report. The block limits, granules and carve-outs are the header's own.
struct Capability {
  int number;
  int threads_per_sm;
  std::size_t shared_kib;
};

inline cudaOccDeviceProp properties_of(const Capability &sm) {
  cudaOccDeviceProp device;
  device.computeMajor = sm.number / 10;
  device.computeMinor = sm.number % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = sm.threads_per_sm;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = 48UL * 1024;
  device.sharedMemPerMultiprocessor = sm.shared_kib * 1024;
  device.reservedSharedMemPerBlock = sm.number >= 80 ? 1024 : 0;
  device.sharedMemPerBlockOptin =
      device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  return device;
}

/// Blocks per SM, or -1 if the header gives an error.
inline int blocks_by_header(const cudaOccDeviceProp &device, const Kernel &kernel) {
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = device.maxThreadsPerBlock;
  function.numRegs = kernel.vgprs;
  function.numBlockBarriers = kernel.barriers;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
  cudaOccDeviceState state;
  state.carveoutConfig = kernel.carveout_percent;
  cudaOccResult result{};
  const cudaOccError status = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &function, &state, kernel.block, kernel.lds_bytes);
  return status == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}

} // namespace residency
