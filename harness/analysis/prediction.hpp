#pragma once

#include "hardware/axes.hpp"
#include "model/budget.hpp"

#include <optional>
#include <string>
#include <vector>

namespace residency::analysis {

/// All that `predict` and `inspect` say of one kernel.
struct Prediction {
  struct Step {
    Kernel kernel;
    Occupancy occupancy;
  };

  std::string target;
  Vendor vendor = Vendor::amd;
  Unit unit = Unit::cu;
  int slots_per_cu = 0;
  Kernel kernel;
  Occupancy occupancy;
  std::string why_unlaunchable{};
  std::vector<std::string> doubts{};
  std::optional<Step> next{};

  [[nodiscard]] double share_of_slots() const {
    return static_cast<double>(occupancy.waves_per_cu()) / slots_per_cu;
  }

  /// The largest share of any resource that the next step takes shedding. 1 if there is no step.
  [[nodiscard]] double distance_to_next() const;

  /// How much of one resource the next step gives up. 0 if there is no next step.
  [[nodiscard]] int to_shed(const Axis &axis) const {
    return next ? kernel.*axis.amount - next->kernel.*axis.amount : 0;
  }
};

/// Throws InputError for a kernel that is impossible on the target.
Prediction prediction_for(const Estimator &estimate, const Kernel &kernel);

} // namespace residency::analysis
