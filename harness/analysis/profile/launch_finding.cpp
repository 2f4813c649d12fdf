#include "analysis/profile/launch_finding.hpp"

#include "util/text.hpp"

#include <cmath>

namespace residency::analysis {
namespace {

/// Where several tie, the first of these stands: with no slots left, nothing else would help.
BoundBy limiter_of(const Occupancy &occupancy) {
  for (const auto &[resource, bound_by] : {std::pair{Resource::waves, BoundBy::slots},
                                           {Resource::vgprs, BoundBy::vgprs},
                                           {Resource::lds, BoundBy::lds},
                                           {Resource::sgprs, BoundBy::sgprs}}) {
    if (occupancy.is_limited_by(resource)) {
      return bound_by;
    }
  }
  return BoundBy::barriers;
}

} // namespace

bool LaunchFinding::has_answer() const {
  return ceiling->prediction && ceiling->prediction->occupancy.launchable();
}

std::optional<double> LaunchFinding::fill() const {
  if (!grid_blocks || !ceiling->device_blocks) {
    return std::nullopt;
  }
  return static_cast<double>(*grid_blocks) / *ceiling->device_blocks;
}

bool LaunchFinding::is_surely_short_of_blocks() const {
  return fill() && grid_blocks < ceiling->device_block_bounds.least;
}

std::optional<double> LaunchFinding::last_round_loss() const {
  const std::optional<double> rounds = fill();
  if (!rounds || (ceiling->lacks_registers() && !ceiling->blocks_per_cu.is_exact())) {
    return std::nullopt;
  }
  return 1 - (*rounds / std::ceil(*rounds));
}

bool LaunchFinding::is_settled() const {
  return is_surely_short_of_blocks() || (fill() && ceiling->blocks_per_cu.is_exact());
}

BoundBy LaunchFinding::bound_by() const {
  const std::optional<Prediction> &prediction = ceiling->prediction;
  if (!prediction || !has_answer() || (ceiling->lacks_registers() && !is_settled())) {
    return BoundBy::unknown;
  }
  return fill().value_or(1) < 1 ? BoundBy::grid : limiter_of(prediction->occupancy);
}

std::optional<AchievedWaves> LaunchFinding::achieved() const {
  return achieved_waves(totals->counters, *chip);
}

double LaunchFinding::per_cu(double per_simd) const {
  const std::optional<Prediction> &prediction = ceiling->prediction;
  return per_simd *
         (prediction ? prediction->occupancy.simds_per_cu : chip->architecture.simds_per_cu);
}

bool LaunchFinding::is_above_ceiling() const {
  // Two counters do not start and stop in the same cycle.
  constexpr double margin = 1.005;
  const std::optional<AchievedWaves> waves = achieved();
  return waves && has_answer() && waves->highest_per_simd > margin * ceiling->most_waves_per_simd;
}

Gaps LaunchFinding::gaps() const {
  using imports::Counter;
  Gaps all = ceiling->gaps;
  if (!grid_blocks && !all.contains(Gap::block)) {
    all.insert(Gap::grid);
  }
  const imports::CounterTotals &counters = totals->counters;
  const bool counts_waves = counters.has(Counter::level_sum) || counters.has(Counter::wave_cycles);
  if (counts_waves && !counters.has(Counter::active_cycles) && !achieved()) {
    all.insert(Gap::active_cycles);
  }
  if (totals->timed_launches < totals->launches) {
    all.insert(Gap::time);
  }
  return all;
}

std::vector<std::string> LaunchFinding::notes() const {
  std::vector<std::string> all = ceiling->notes;
  const std::optional<AchievedWaves> waves = achieved();
  if (waves && is_above_ceiling()) {
    all.push_back(text("a launch's mean of {} waves is above the ceiling of {}, so the model, the "
                       "target or the counter is wrong",
                       decimal(per_cu(waves->highest_per_simd)),
                       decimal(per_cu(ceiling->most_waves_per_simd))));
  }
  if (waves && totals->counters.spans_passes()) {
    all.emplace_back("its waves and its cycles were counted in different passes");
  }
  return all;
}

} // namespace residency::analysis
