#pragma once

#include "analysis/miss_groups.hpp"
#include "report/text/table.hpp"

#include <span>

namespace residency::report {

inline constexpr std::string_view no_evidence =
    "This result is simulated, so a score against it is no evidence about real hardware.";

Table scoreboard(std::span<const analysis::Score> scores);

/// Says that other tools' rules are our own versions, and which were checked against the original.
/// Empty if none of them is among these. It goes wherever a scoreboard does.
std::string versions_note(std::span<const analysis::Score> scores);

/// A row for each group, with its first point as the example.
Table misses_table(std::span<const analysis::MissGroup> groups, const Result &result,
                   const analysis::Judge &judge);

} // namespace residency::report
