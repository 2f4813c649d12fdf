#pragma once

#include "hardware/architecture.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline hardware {

/// "gfx90a" for "gfx90a:xnack-".
inline std::string_view without_features(std::string_view target) {
  return target.substr(0, target.find(':'));
}

/// The record for a target such as "gfx90a", "GFX90A:xnack-" or "sm_90", in its default mode.
std::optional<Architecture> find_target(std::string_view target);

std::vector<std::string> target_names();

} // namespace residency::inline hardware
