#pragma once

#include "analysis/profile/launch_finding.hpp"

#include <span>

namespace residency::analysis {

enum class Remedy { larger_grid, whole_rounds, fewer_resources, larger_blocks };
constexpr auto names_of(Remedy /*tag*/) {
  return std::to_array<std::string_view>(
      {"larger grid", "whole rounds", "fewer resources", "larger blocks"});
}

/// A change that would keep more of one kernel resident.
struct Advice {
  Remedy remedy{};
  std::size_t row = 0; ///< The kernel's longest-running shape that it applies to.
  int shapes = 0;
  double share = 0; ///< Of all those shapes.
  double weight = 0;
};

/// The few that would count most, by the time that they touch and the room that they would fill.
/// `findings` are by falling share.
std::vector<Advice> advice_for(std::span<const LaunchFinding> findings);

} // namespace residency::analysis
