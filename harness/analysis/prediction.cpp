#include "analysis/prediction.hpp"

#include "hardware/axes.hpp"

#include <algorithm>

namespace residency::analysis {

double Prediction::distance_to_next() const {
  if (!next) {
    return 1;
  }
  double distance = 0;
  for (const Axis *axis : pressure_axes) {
    const int taken = kernel.*axis->amount;
    const double shed = to_shed(*axis);
    distance = std::max(distance, shed / std::max(1, taken));
  }

  return distance;
}

Prediction prediction_for(const Estimator &estimate, const Kernel &kernel) {
  const Architecture &architecture = estimate.architecture();
  require_possible(architecture, kernel);
  Prediction prediction{.target = architecture.target,
                        .vendor = architecture.vendor,
                        .unit = architecture.unit,
                        .slots_per_cu = architecture.simds_per_cu * architecture.waves_per_simd,
                        .kernel = kernel,
                        .occupancy = estimate(kernel),
                        .why_unlaunchable = estimate.why_unlaunchable(kernel),
                        .doubts = estimate.doubts(kernel)};

  prediction.kernel.mode.wave_size = architecture.wave_size;
  if (const auto next = next_step(estimate, kernel)) {
    prediction.next = {*next, estimate(*next)};
  }
  return prediction;
}

} // namespace residency::analysis
