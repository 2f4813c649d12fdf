#pragma once

#include "analysis/characterise/finding.hpp"
#include "analysis/characterise/samples.hpp"

namespace residency::analysis {

/// What the points of a result say of a device. It reads neither the model's table nor the target.
struct Fit {
  Chip chip;
  SampleSet samples;
  std::vector<Finding> findings{};
  bool engines_stall = false;
  int checked = 0; ///< Points that the fit did not use.
  PointIndices unexplained{};

  [[nodiscard]] const Finding &finding(Constant constant) const;
  [[nodiscard]] Finding &finding(Constant constant);
};

/// The first half of a fit: the queue limit, the slots, the barriers and the AGPR file, on which
/// the pools then rest. Both throw InputError if the result has no point to fit.
Fit fit_dispatch(const Result &result);

/// The whole fit, checked by the judge against every point.
Fit fit_result(const Result &result);

} // namespace residency::analysis
