#pragma once

#include "device/device.hpp"
#include "result/check.hpp"

#include <string>
#include <vector>

namespace residency::measure {

/// Checks whose answers are known on any GPU, without the model. Throws DeviceError.
std::vector<Check> selftest(device::Device &device, const Settings &settings);

} // namespace residency::measure
