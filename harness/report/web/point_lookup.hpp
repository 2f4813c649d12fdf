#pragma once

#include "analysis/device_results.hpp"

#include <string>

namespace residency::report {

/// A form that finds any of a device's points, as HTML. Empty if it has too many for a page.
std::string point_lookup_html(const analysis::DeviceResults &device);

} // namespace residency::report
