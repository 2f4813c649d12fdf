#pragma once

#include "analysis/build_changes.hpp"

#include <span>
#include <string>

namespace residency {

/// A baseline, and what has changed since.
struct SinceBaseline {
  const Inspection *before;
  BuildChanges changes;
};

/// These list every kernel. They print as they go, since that can be a hundred megabytes.
void print_inspection_json(const Inspection &inspection, const SinceBaseline *since);
void print_inspection_csv(const Inspection &inspection);

std::string kernel_table(const Inspection &inspection, std::span<const Inspection::Entry> entries);

/// A row for each target, then the worst kernels and the nearest misses.
std::string inspection_summary(const Inspection &inspection);

std::string changes_text(const Inspection &after, const SinceBaseline &since);

} // namespace residency
