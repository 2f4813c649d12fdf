#pragma once

#include "hardware/architecture.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline hardware {

/// The record for a target such as "gfx90a", "GFX90A:xnack-" or "sm_90", in its default mode.
std::optional<Architecture> find_target(std::string_view target);

std::vector<std::string> target_names();

} // namespace residency::inline hardware
