#pragma once

#include "analysis/prediction.hpp"
#include "model/sharing.hpp"

namespace residency::analysis {

/// What a second kernel gets on a CU that holds the first.
struct BesideAnswer {
  Resident first;
  Prediction second; ///< Its next step is left to the two below.

  /// Either of these lets one more block of the second in.
  std::optional<Kernel> leaner_first{};
  std::optional<int> fewer_first_blocks{};

  /// The second's blocks beside none of the first's, one, and so on up to all that fit.
  std::vector<int> blocks_by_first_blocks{};

  [[nodiscard]] int to_shed(const Axis &axis) const {
    return leaner_first ? first.kernel.*axis.amount - (*leaner_first).*axis.amount : 0;
  }
};

/// The first has as many blocks on the CU as fit, up to `most_first_blocks`. Throws InputError if
/// the second is impossible.
BesideAnswer answer_beside(const Estimator &model, const Request &pair, int most_first_blocks);

} // namespace residency::analysis
