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

/// A second kernel's blocks against each axis of either kernel that the result varies.
std::vector<Figure> sharing_plots(const Subject &subject, const std::string &name);

/// Every CU by die and engine. Nothing without locations.
std::optional<Figure> chip_map(const Subject &subject, std::string name);

/// A traced kernel's resident waves against time: the range over its CUs under the model's ceiling,
/// and then each CU as a strip. Nothing if the result has no timelines.
std::optional<Figure> timeline(const Subject &subject, const Point &point, std::string name);

} // namespace residency::report
