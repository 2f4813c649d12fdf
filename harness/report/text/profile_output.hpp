#pragma once

#include "analysis/profile/profile_explanation.hpp"
#include "report/text/table.hpp"

namespace residency::report {

/// The first rows of a profile, and what is said under them.
struct LaunchTable {
  Table table;
  std::vector<std::string> footnotes;
};

/// A terminal wraps a long line, so names go last. A page scrolls, so they go first.
enum class NamePlace { first, last };

LaunchTable launch_table(const analysis::ProfileExplanation &explanation, std::size_t most_rows,
                         NamePlace name_place);

/// What each process ran on each GPU. Empty if there was only one.
Table source_table(const analysis::ProfileExplanation &explanation, std::size_t most_rows);

std::string profile_text(const analysis::ProfileExplanation &explanation, std::size_t most_rows);

} // namespace residency::report
