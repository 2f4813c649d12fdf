#include "import/profile/recording.hpp"

#include <algorithm>
#include <map>

namespace residency::imports {
namespace {

using Group = LaunchGroups::Group;
using Launched =
    std::tuple<std::string_view, long long, std::optional<int>, std::optional<long long>>;
using GroupsByLaunch = std::map<Launched, std::vector<const Group *>>;

Launched launched(const GroupKey &key, const Recording &recording) {
  return {recording.names[key.kernel].name, key.gpu, key.shape.block, key.shape.grid_blocks};
}

GroupsByLaunch by_launch(const Recording &recording) {
  GroupsByLaunch groups;
  for (const Group &group : recording.groups) {
    groups[launched(group.first, recording)].push_back(&group);
  }
  return groups;
}

bool may_be_the_same(const LaunchShape &one, const LaunchShape &other) {
  const auto agree = [&](std::optional<int> LaunchShape::*figure) {
    return !(one.*figure) || !(other.*figure) || one.*figure == other.*figure;
  };
  return agree(&LaunchShape::vgprs) && agree(&LaunchShape::accumulators) &&
         agree(&LaunchShape::sgprs) &&
         (one.lds_part != other.lds_part || agree(&LaunchShape::lds_bytes));
}

/// An autotuner's variants share a name, and may share a block and grid.
const Group *only_match(const Launched &launch, const LaunchShape &shape,
                        const GroupsByLaunch &groups) {
  const auto found = groups.find(launch);
  if (found == groups.end()) {
    return nullptr;
  }
  const auto fits = [&](const Group *group) { return may_be_the_same(shape, group->first.shape); };
  const bool is_unique = std::ranges::count_if(found->second, fits) == 1;
  return is_unique ? *std::ranges::find_if(found->second, fits) : nullptr;
}

} // namespace

void complete_from(const Recording &other_pass, Recording &recording) {
  if (other_pass.groups.empty()) {
    return;
  }
  const GroupsByLaunch ours = by_launch(recording);
  const GroupsByLaunch theirs = by_launch(other_pass);
  LaunchGroups completed;
  for (const Group &group : recording.groups) {
    GroupKey key = group.first;
    LaunchTotals totals = group.second;
    const Launched launch = launched(key, recording);
    const Group *match = only_match(launch, key.shape, theirs);
    if (match != nullptr && only_match(launch, match->first.shape, ours) == &group) {
      totals.counters.complete_from(match->second.counters);
      // Before ROCm 7, only the table of counters has registers.
      if (const LaunchShape &other = match->first.shape; !key.shape.vgprs) {
        key.shape.vgprs = other.vgprs;
        key.shape.accumulators = other.accumulators;
        key.shape.sgprs = other.sgprs;
      }
    }
    completed[key].add(totals);
  }
  recording.groups = std::move(completed);
}

} // namespace residency::imports
