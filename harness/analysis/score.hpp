#pragma once

#include "analysis/judge.hpp"

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace residency::analysis {

/// Anything that answers for the points of one result. Each may be asked on a thread of its own.
struct Entrant {
  std::string name;
  std::function<std::optional<Claim>(std::size_t point)> claim_for;
  const calculators::Calculator *calculator =
      nullptr; ///< Null for the runtime and for a user's predictions.
};

inline constexpr std::string_view runtime_name = "runtime";

/// By the name of a calculator, or "runtime". Throws InputError for another.
Entrant entrant_named(std::string_view name, const Result &result, const Judge &judge);

/// The model, the runtime, and then the others.
std::vector<std::string> entrant_names();
std::vector<Entrant> all_entrants(const Result &result, const Judge &judge);

/// A verdict of placement, unfilled or wrong.
struct Miss {
  std::size_t point = 0;
  Verdict verdict = Verdict::wrong;
  double claimed_blocks_per_cu = 0;
};

/// How one entrant did.
struct Score {
  std::string name;
  const calculators::Calculator *calculator = nullptr;
  std::array<int, names_of(Verdict{}).size()> verdicts{};
  int unanswered = 0; ///< Points that could have judged an answer.
  std::vector<Miss> misses{};

  [[nodiscard]] int count(Verdict verdict) const {
    return verdicts.at(static_cast<std::size_t>(verdict));
  }
  [[nodiscard]] int answered() const;
};

/// The trial of each point of a result, where it can judge a claim.
using Trials = std::vector<std::optional<Trial>>;
Trials trials_of(const Result &result, const Judge &judge);

Score score_of(const Entrant &entrant, const Trials &trials, const Judge &judge);
Score score_of(std::string_view name, const Result &result, const Judge &judge);

/// Adds up the counts of the same entrants over several results.
void add_to_totals(std::vector<Score> &totals, const std::vector<Score> &scores);

} // namespace residency::analysis
