#pragma once

#include "analysis/verdict.hpp"

#include <vector>

namespace residency::analysis {

/// Which constants a point is fitted for. One that departs from the plainest probe in several ways
/// is fitted for none, which leaves it to check the fit.
enum class Role { plain, vgprs, sgprs, lds, agprs, check };

/// A census that filled the device, or a block that could not launch. Without a topology, the
/// whole device counts as one engine.
struct Sample : Evidence {
  std::size_t point = 0;
  Role role = Role::check;

  /// On any CU. Without locations, these are the whole numbers either side of the mean.
  [[nodiscard]] int most_blocks() const;
  [[nodiscard]] int least_blocks() const;
};

std::vector<Sample> samples_in(const Result &result);

/// The samples of a result, and which of them may be fitted.
struct SampleSet {
  std::vector<Sample> all;
  int simds_per_cu = 0;
  int threads_per_block = 0;
  bool queues_hide_even_blocks = false;

  /// Uneven blocks are left out of the fit, unless the queues hide what even ones would show.
  [[nodiscard]] bool may_fit_with(int waves_per_block) const {
    return queues_hide_even_blocks || loads_evenly(waves_per_block, simds_per_cu);
  }

  /// Those with this role that may be fitted.
  [[nodiscard]] std::vector<const Sample *> with_role(Role role) const;
};

/// Whether the judge would let the model stand on this sample, with these constants. The sample is
/// in the default mode.
bool explains(const Chip &chip, const Sample &seen);

} // namespace residency::analysis
