#pragma once

#include "analysis/device_results.hpp"

#include <map>

namespace residency::report {

/// The files of a static site by their paths in it: an index, a page for each device, the
/// calculator, and each result as JSON and CSV.
std::map<std::string, std::string> site_files(std::span<const analysis::DeviceResults> devices,
                                              const std::optional<Chip> &constants);

} // namespace residency::report
