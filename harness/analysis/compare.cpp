#include "analysis/compare.hpp"

#include "hardware/axes.hpp"
#include "util/text.hpp"

#include <map>

namespace residency::analysis {
namespace {

using Properties = std::map<std::string, std::string>;

/// Healthy cards of one kind have different CUs fused off, so the topology is left out.
Properties properties_of(const Result &result) {
  const DeviceIdentity &device = result.device;
  const Software &software = result.software;
  Properties properties{{"origin", std::string{name_of(result.origin)}},
                        {"device", device.name},
                        {"target", device.target},
                        {"cus", std::to_string(device.cus)},
                        {"shader_engines", std::to_string(device.engines.value_or(0))},
                        {"runtime", software.runtime},
                        {"driver", software.driver},
                        {"compiler", software.compiler},
                        {"probe_hash", software.probe_hash},
                        {"cu_mask", result.settings.cu_mask},
                        {"grid", result.settings.grid ? std::to_string(*result.settings.grid) : ""},
                        {"complete", result.pending.empty() ? "yes" : "no"}};
  properties.insert(software.environment.begin(), software.environment.end());
  return properties;
}

/// The registers of the probe with no pressure added.
Kernel plainest_probe_of(const Result &result) {
  if (result.probes) {
    return result.probes->base;
  }
  // Version 1 did not store it.
  if (result.device.vendor == Vendor::nvidia) {
    return {.vgprs = least_nvidia_registers};
  }
  const Isa isa = Isa::parse(result.device.target.c_str());
  const bool is_simulator = result.software.runtime == "simulator" && isa.forced_sgprs() == 0;
  const Isa built_as = is_simulator ? Isa{} : isa;
  return {.vgprs = built_as.base_probe_vgprs(), .sgprs = built_as.base_probe_sgprs()};
}

Kernel without_plainest(Kernel kernel, const Kernel &plainest) {
  for (const Axis *axis : pressure_axes) {
    if (kernel.*axis->amount == plainest.*axis->amount) {
      kernel.*axis->amount = 0;
    }
  }
  return kernel;
}

/// The one way in which points are matched. The plainest probe is the same point on any target,
/// whatever registers it has there, and a census is the same point as a counter.
using PointsByKey = std::map<Request, const Point *>;

PointsByKey points_by_key(const Result &result) {
  const Kernel plainest = plainest_probe_of(result);
  PointsByKey points;
  for (const Point &point : result.points) {
    Request key = point.request;
    key.kernel = without_plainest(key.kernel, plainest);
    if (key.beside) {
      key.beside->kernel = without_plainest(key.beside->kernel, plainest);
    }
    if (key.probe == Probe::counter) {
      key.probe = Probe::census;
      key.grid = 0;
    }
    points.emplace(key, &point);
  }
  return points;
}

/// What only one of them knows is no difference. The counter's blocks are mostly noise.
bool outcomes_differ(const Point &before, const Point &after) {
  if (before.status() != after.status() || before.all_waves() != after.all_waves()) {
    return true;
  }
  if (before.runtime_blocks_per_cu && after.runtime_blocks_per_cu &&
      before.runtime_blocks_per_cu != after.runtime_blocks_per_cu) {
    return true;
  }
  if (before.locations() == nullptr || after.locations() == nullptr) {
    return false;
  }
  const Distribution &then = before.locations()->blocks_per_cu;
  const Distribution &now = after.locations()->blocks_per_cu;
  return then.min() != now.min() || then.max() != now.max();
}

/// A result, ready to be compared.
struct Keyed {
  Properties properties;
  PointsByKey points;

  explicit Keyed(const Result &result)
      : properties(properties_of(result)), points(points_by_key(result)) {}

  /// Equal for results that do not differ, so that few need to be compared.
  [[nodiscard]] std::size_t hash() const {
    std::size_t sum = 0;
    for (const auto &[name, value] : properties) {
      sum += value.empty() ? 0 : std::hash<std::string>{}(value);
    }
    for (const auto &[key, point] : points) {
      sum = (sum * 31) + point->all_waves();
    }
    return sum;
  }
};

Difference difference_between(const Keyed &before, const Keyed &after) {
  Difference difference;
  std::map<std::string, Difference::Property> properties;
  for (const auto &[name, value] : before.properties) {
    properties[name].before = value;
  }
  for (const auto &[name, value] : after.properties) {
    properties[name].after = value;
  }
  for (const auto &[name, property] : properties) {
    if (property.before != property.after) {
      difference.properties.push_back({name, property.before, property.after});
    }
  }

  for (const auto &[key, old_point] : before.points) {
    const auto same = after.points.find(key);
    if (same == after.points.end()) {
      ++difference.only_before;
      continue;
    }
    ++difference.common_points;
    if (outcomes_differ(*old_point, *same->second)) {
      difference.points.push_back({old_point, same->second});
    }
  }
  difference.only_after = static_cast<int>(after.points.size()) - difference.common_points;
  std::ranges::sort(difference.points, {}, &Difference::ChangedPoint::before);
  return difference;
}

} // namespace

std::vector<Group> group_results(std::span<const NamedResult> results) {
  std::vector<Group> groups;
  std::vector<Keyed> first_members;
  std::map<std::size_t, std::vector<std::size_t>> groups_by_hash;
  for (const NamedResult &named : results) {
    Keyed keyed{named.result};
    std::vector<std::size_t> &candidates = groups_by_hash[keyed.hash()];
    const auto same = std::ranges::find_if(candidates, [&](std::size_t group) {
      return difference_between(first_members[group], keyed).is_none();
    });
    if (same != candidates.end()) {
      groups[*same].members.push_back(&named);
    } else {
      candidates.push_back(groups.size());
      groups.push_back({{&named}});
      first_members.push_back(std::move(keyed));
    }
  }

  const auto size_of = [](const Group &group) { return group.members.size(); };
  const std::size_t largest = std::ranges::max_element(groups, {}, size_of) - groups.begin();
  for (std::size_t index = 0; index < groups.size(); ++index) {
    groups[index].from_largest = difference_between(first_members[largest], first_members[index]);
  }
  std::ranges::stable_sort(groups, std::greater{}, size_of);
  return groups;
}

} // namespace residency::analysis
