#pragma once

#include "result/result.hpp"

#include <string>

namespace residency::inline result {

/// The first way in which a point's figures disagree with each other or with the device, or
/// nothing. This is arithmetic only. A point that disagrees with the model is a finding, not a
/// fault.
std::string inconsistency_in(const Point &point, const DeviceIdentity &device);
std::string inconsistency_in(const Result &result);

} // namespace residency::inline result
