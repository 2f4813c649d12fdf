#pragma once

#include "device/device.hpp"

#include <vector>

namespace residency::measure {

/// Points with two kernels. Some may ask for more than the device has.
std::vector<Request> sharing_requests(const device::DeviceInfo &device);

} // namespace residency::measure
