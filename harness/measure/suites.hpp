#pragma once

#include "device/device.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace residency::measure {

/// Which points to measure. A suite sees what the runtime advertises, and never the model.
struct Suite {
  std::string_view name;
  std::string_view description;
  std::vector<Request> (*requests)(const device::DeviceInfo &device);
};

std::span<const Suite> all_suites();

/// Throws InputError, with a suggestion.
const Suite &suite_named(std::string_view name);

/// Throws InputError if the suite has nothing for this device.
std::vector<Request> requests_of(const Suite &suite, const device::DeviceInfo &device);

} // namespace residency::measure
