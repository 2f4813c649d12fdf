#pragma once

#include "analysis/judge.hpp"
#include "report/web/svg.hpp"

#include <optional>
#include <span>

namespace residency::report {

/// One result of a report.
struct Subject {
  const Result *result;
  analysis::Judge judge;
  std::string label; ///< Tells it from the others, and says so if it is simulated.
};

/// Residency against each axis that the results vary, overlaid.
std::vector<Figure> residency_plots(std::span<const Subject> subjects);

/// Every CU by die and engine. Nothing without locations.
std::optional<Figure> chip_map(const Subject &subject, std::string name);

} // namespace residency::report
