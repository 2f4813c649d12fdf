#pragma once

#include "analysis/profile/achieved.hpp"
#include "analysis/profile/ceiling.hpp"

namespace residency::analysis {

/// What keeps more of a launch from being resident.
enum class BoundBy { grid, vgprs, lds, slots, sgprs, barriers, unknown };
constexpr auto names_of(BoundBy /*tag*/) {
  return std::to_array<std::string_view>(
      {"grid", "vgprs", "lds", "slots", "sgprs", "barriers", "unknown"});
}

/// All that is said of the launches of one kernel in one shape.
struct LaunchFinding {
  const imports::KernelName *kernel;
  const Chip *chip;
  const imports::LaunchShape *shape;
  const imports::LaunchTotals *totals;
  const Ceiling *ceiling;
  std::optional<long long>
      grid_blocks;  ///< Kept here too, as every figure of a sorted row reads it.
  double share = 0; ///< Of the time, or of the launches if none has a time.

  /// The grid over the blocks that the device holds.
  [[nodiscard]] std::optional<double> fill() const;

  /// The share of the device's places that stay empty over all rounds, if each block took as long.
  [[nodiscard]] std::optional<double> last_round_loss() const;

  [[nodiscard]] BoundBy bound_by() const;

  /// Whether it is bound by that whatever the profile leaves out.
  [[nodiscard]] bool is_settled() const;

  [[nodiscard]] std::optional<AchievedWaves> achieved() const;

  /// In the unit of the kernel's mode.
  [[nodiscard]] double per_cu(double per_simd) const;
  [[nodiscard]] bool is_above_ceiling() const;
  [[nodiscard]] Gaps gaps() const;
  [[nodiscard]] std::vector<std::string> notes() const;

private:
  [[nodiscard]] bool has_answer() const;
  [[nodiscard]] bool is_surely_short_of_blocks() const;
};

} // namespace residency::analysis
