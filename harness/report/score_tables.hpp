#pragma once

#include "analysis/score.hpp"
#include "report/table.hpp"

#include <span>

namespace residency {

inline constexpr std::string_view no_evidence =
    "This result is simulated, so a score against it is no evidence about real hardware.";

Table scoreboard(std::span<const Score> scores);

/// The first `most_each` of each calculator, and a row that counts the rest.
Table disagreement_table(const Result &result, const Judge &judge, std::span<const Score> scores,
                         std::size_t most_each);

/// The CSV for `--predictions`, with a row for each point that can judge one.
std::string predictions_template(const Result &result);

} // namespace residency
