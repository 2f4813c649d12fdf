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

/// "gfx90a" for "amdgcn-amd-amdhsa--gfx90a", as rocminfo prints it.
inline std::string_view without_triple(std::string_view target) {
  const std::size_t end = target.find("--gfx");
  return end == std::string_view::npos ? target : target.substr(end + 2);
}

/// The record for a target such as "gfx90a", "GFX90A:xnack-" or "sm_90", in its default mode.
std::optional<Architecture> find_target(std::string_view target);

/// Copies from the target's built-in record, if it has one, the constants that only the axes of the
/// kind `setting` use. `characterise` does not measure those, so its file has no keys for them.
void take_limits_of_settings(Architecture &architecture);

/// Whether it has the form of a vendor's target, known or not.
inline bool names_real_hardware(const std::string &target) {
  return Isa::parse(target.c_str()).major != 0 || target.starts_with("sm_");
}

/// 90 for "sm_90", and 0 for a target that is not NVIDIA's.
int sm_number(std::string_view target);

std::vector<std::string> target_names();

} // namespace residency::inline hardware
