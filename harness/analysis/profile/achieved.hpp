#pragma once

#include "hardware/architecture.hpp"
#include "import/profile/counters.hpp"

namespace residency::analysis {

/// Resident waves, as a mean over each launch. That is a lower bound on the peak.
struct AchievedWaves {
  double per_simd = 0;
  double highest_per_simd = 0; ///< Of any one launch.
  std::string_view counter;
};

/// From the most direct counter that was collected.
std::optional<AchievedWaves> achieved_waves(const imports::CounterTotals &counters,
                                            const Chip &chip);

} // namespace residency::analysis
