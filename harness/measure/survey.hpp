#pragma once

#include "measure/census_taker.hpp"

namespace residency::measure {

/// Fills the device once, to find its CUs and whether its ID registers can be believed. The window
/// is the longest unless one is given. Throws DeviceError if not even the plainest probe runs.
Survey survey_device(CensusTaker &census, std::optional<int> window_polls);

} // namespace residency::measure
