#pragma once

#include "analysis/validation.hpp"

namespace residency::analysis {

/// One result, with every calculator scored on it.
struct JudgedResult {
  const Result *result;
  Judge judge;
  Scorecard card;
};

/// The misses of one entrant that are alike, over several results.
struct MergedMisses {
  const MissGroup *first; ///< Of the result below, which has the example.
  const JudgedResult *run;
  int points = 0;

  /// All are counter points, and a census of each one's kernel held just what was claimed.
  bool census_confirms_claims = true;
};

/// All the results of one kind of device. A simulated device is never the same kind as a real one.
struct DeviceResults {
  std::vector<JudgedResult> runs;
  std::vector<Score> totals{};

  [[nodiscard]] const DeviceIdentity &device() const { return runs.front().result->device; }
  [[nodiscard]] bool is_simulated() const {
    return runs.front().result->origin == Origin::simulated;
  }
  [[nodiscard]] long long points_by(Probe probe) const;
  [[nodiscard]] long long points() const {
    return points_by(Probe::census) + points_by(Probe::counter) + points_by(Probe::trace);
  }
  [[nodiscard]] long long pending_points() const;

  /// By entrant, and for each the wrong ones first.
  [[nodiscard]] std::vector<MergedMisses> misses() const;
};

/// In the order in which the devices first appear.
std::vector<DeviceResults> results_by_device(std::span<const Result *const> results,
                                             const std::optional<Chip> &constants);

/// The scores of the real devices, or of the simulated ones. The two are never added together.
std::vector<Score> totals_of(std::span<const DeviceResults> devices, bool of_simulated);

} // namespace residency::analysis
