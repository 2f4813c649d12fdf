#pragma once

#include "analysis/inspection.hpp"

namespace residency::analysis {

/// A kernel of the same name and target whose occupancy differs between two builds.
struct StepChange {
  const Inspection::Entry *before;
  const Inspection::Entry *after;
};

struct BuildChanges {
  std::vector<StepChange> changes; ///< Losses first.
  int added = 0;
  int removed = 0;
};

BuildChanges compare_builds(const Inspection &before, const Inspection &after);

} // namespace residency::analysis
