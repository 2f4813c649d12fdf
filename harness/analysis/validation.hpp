#pragma once

#include "analysis/miss_groups.hpp"
#include "analysis/predictions_file.hpp"
#include "result/result_file.hpp"

namespace residency::analysis {

/// Who is to be scored. With nobody named, everybody is.
struct Lineup {
  std::vector<std::string> calculators{};
  std::optional<Predictions> predictions{};

  [[nodiscard]] bool is_chosen() const { return !calculators.empty() || predictions.has_value(); }
};

/// One result's scores, and the misses behind them.
struct Scorecard {
  std::vector<Score> scores;
  std::vector<MissGroup> groups;
};

Scorecard scorecard_of(std::span<const Entrant> entrants, const Result &result, const Judge &judge);

struct Validation {
  struct Section {
    const NamedResult *named;
    Judge judge;
    Scorecard card;
  };

  std::vector<Section> sections;
  std::vector<Score> totals;
  bool lineup_was_chosen = false;

  [[nodiscard]] bool has_simulated() const;

  /// The first that is on trial and is wrong, or answered nothing. Unless the lineup was chosen,
  /// only the model is on trial, since most of the others are known to err.
  [[nodiscard]] const Score *first_failure() const;
};

/// Throws InputError for an unknown calculator.
Validation validate(std::span<const NamedResult> results, const Lineup &lineup,
                    const std::optional<Chip> &constants);

} // namespace residency::analysis
