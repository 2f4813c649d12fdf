#pragma once

#include "analysis/score.hpp"

namespace residency::analysis {

/// The misses of one entrant that are alike.
struct MissGroup {
  std::string entrant;
  Verdict verdict = Verdict::wrong;
  std::string symptom{};              ///< What the points show.
  std::optional<std::string> cause{}; ///< Only where they establish one.
  std::vector<Miss> misses{};
};

/// The wrong ones first, and among those the largest.
std::vector<MissGroup> group_misses(const Entrant &entrant, const Score &score,
                                    const Trials &trials, const Judge &judge);

} // namespace residency::analysis
