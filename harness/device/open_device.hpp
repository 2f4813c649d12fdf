#pragma once

#include "device/back_ends.hpp"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace residency::device {

struct GpuList {
  std::vector<DeviceInfo> gpus;
  std::vector<std::string> absences; ///< Why each vendor without a GPU has none.
};

GpuList list_gpus();

/// The IDs of all GPUs. Throws DeviceError, with the causes, if there is none.
std::vector<std::string> gpu_ids();

/// Opens "hip:N", "N", "cuda:N", "cpu", "sim:NAME" or "sim:FILE", or the first GPU for empty text.
/// It never falls back to a simulation.
std::unique_ptr<Device> open_device(const std::string &id, const DeviceOptions &options = {});

/// What follows "sim:", if `id` names a simulated device.
std::optional<std::string> simulated_name(const std::string &id);

} // namespace residency::device
