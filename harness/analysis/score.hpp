#pragma once

#include "analysis/judge.hpp"

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace residency {

inline constexpr std::string_view runtime_name = "runtime";

struct Disagreement {
  std::size_t point = 0;
  Verdict verdict = Verdict::wrong;
  Claim claim;
  std::string likely_cause;
};

/// How one calculator did on one result.
struct Score {
  std::string calculator;
  std::array<int, names_of(Verdict{}).size()> verdicts{};
  int unanswered = 0;                        ///< Points that could have judged an answer.
  std::vector<Disagreement> disagreements{}; ///< Every verdict but exact and close.

  [[nodiscard]] int count(Verdict verdict) const {
    return verdicts.at(static_cast<std::size_t>(verdict));
  }
  [[nodiscard]] int scored() const;
};

using ClaimSource = std::function<std::optional<Claim>(std::size_t point)>;

Score score(std::string name, const Result &result, const Judge &judge,
            const ClaimSource &claim_for);

/// By the name of a calculator, or "runtime". Throws InputError for another.
Score score(std::string_view calculator, const Result &result, const Judge &judge);

/// The model, the runtime, and then the others.
std::vector<std::string> scored_calculators();

std::vector<Score> all_scores(const Result &result, const Judge &judge);

/// Adds up the counts of the same calculators over several results.
void add_to_totals(std::vector<Score> &totals, const std::vector<Score> &scores);

} // namespace residency
