#include "analysis/build_changes.hpp"

#include <algorithm>
#include <map>

namespace residency::analysis {

BuildChanges compare_builds(const Inspection &before, const Inspection &after) {
  // A kernel that several source files instantiate counts once, at its worst, which comes first.
  const auto by_name = [](const Inspection &inspection) {
    std::map<std::tuple<std::string_view, std::string_view, std::string_view>,
             const Inspection::Entry *>
        entries;
    for (const Inspection::Entry &entry : inspection.entries) {
      entries.insert(
          {{entry.object->target, entry.object->features, inspection.names[entry.name].symbol},
           &entry});
    }
    return entries;
  };
  const auto old_entries = by_name(before);
  const auto gain = [&](const StepChange &change) {
    return after.prediction_of(*change.after).occupancy.waves_per_simd() -
           before.prediction_of(*change.before).occupancy.waves_per_simd();
  };
  BuildChanges result{.removed = static_cast<int>(old_entries.size())};
  for (const auto &[key, entry] : by_name(after)) {
    const auto old_entry = old_entries.find(key);
    if (old_entry == old_entries.end()) {
      ++result.added;
      continue;
    }
    --result.removed;
    if (const StepChange change{old_entry->second, entry}; gain(change) != 0) {
      result.changes.push_back(change);
    }
  }
  std::ranges::stable_sort(result.changes, {}, gain);
  return result;
}

} // namespace residency::analysis
