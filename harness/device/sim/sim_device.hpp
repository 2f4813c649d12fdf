#pragma once

#include "device/device.hpp"
#include "device/sim/description.hpp"

#include <memory>

namespace residency::device {

std::unique_ptr<Device> open_simulated_device(const SimDescription &description,
                                              const std::vector<std::uint32_t> &cu_mask = {});

} // namespace residency::device
