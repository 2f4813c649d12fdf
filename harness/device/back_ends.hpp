#pragma once

#include "device/device.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace residency::device {

struct DeviceOptions {
  std::vector<std::uint32_t> cu_mask{}; ///< Lowest word first. Empty for no mask.
  int timeout_s = 30;                   ///< How long a launch may take before it counts as hung.
};

/// The GPUs of one vendor. There is at least one, or else DeviceError says exactly why not.
std::vector<DeviceInfo> list_hip_devices();
std::vector<DeviceInfo> list_cuda_devices();

std::unique_ptr<Device> open_hip_device(int ordinal, const DeviceOptions &options);
std::unique_ptr<Device> open_cuda_device(int ordinal, const DeviceOptions &options);
std::unique_ptr<Device> open_cpu_device();

} // namespace residency::device
