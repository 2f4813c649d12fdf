#include "analysis/compare.hpp"

#include "util/text.hpp"

#include <map>

namespace residency {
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
                        {"shader_engines", std::to_string(device.engines)},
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

/// The plainest probe has different register counts on different targets, and is still the same
/// point.
std::map<Request, const Point *> points_by_request(const Result &result) {
  Kernel least{.vgprs = max_register_count, .sgprs = max_register_count};
  for (const Point &point : result.points) {
    least.vgprs = std::min(least.vgprs, point.request.kernel.vgprs);
    least.sgprs = std::min(least.sgprs, point.request.kernel.sgprs);
  }
  // Only a result that is known to begin at the plainest probe shows which counts those are.
  const bool has_plainest =
      result.origin == Origin::imported ||
      (!result.suite.empty() && result.suite != "disputes" && result.suite != "mixed");
  std::map<Request, const Point *> points;
  for (const Point &point : result.points) {
    Request request = point.request;
    request.kernel.vgprs =
        has_plainest && request.kernel.vgprs == least.vgprs ? 0 : request.kernel.vgprs;
    request.kernel.sgprs =
        has_plainest && request.kernel.sgprs == least.sgprs ? 0 : request.kernel.sgprs;
    request.grid = request.probe == Probe::counter ? 0 : request.grid;
    request.probe = Probe::census;
    points.emplace(request, &point);
  }
  return points;
}

/// The counter's block count is left out, since it is mostly noise.
std::array<int, 5> outcome_of(const Point &point) {
  return {static_cast<int>(point.status), point.waves,
          point.locations ? point.locations->blocks_per_cu.min() : -1,
          point.locations ? point.locations->blocks_per_cu.max() : -1,
          point.runtime_blocks_per_cu.value_or(-1)};
}

bool outcomes_differ(const Point &before, const Point &after) {
  return !std::ranges::equal(outcome_of(before), outcome_of(after), [](int one, int other) {
    return one == other || one < 0 || other < 0;
  });
}

} // namespace

Difference difference_between(const Result &before, const Result &after) {
  Difference difference;
  Properties old_properties = properties_of(before);
  Properties new_properties = properties_of(after);
  Properties all = old_properties;
  all.insert(new_properties.begin(), new_properties.end());
  for (const auto &[name, value] : all) {
    if (old_properties[name] != new_properties[name]) {
      difference.properties.push_back({name, old_properties[name], new_properties[name]});
    }
  }

  // Points pair up by their exact requests where they can, and otherwise as plainest probes.
  std::map<Request, const Point *> exact;
  for (const Point &point : after.points) {
    exact.emplace(point.request, &point);
  }
  const auto new_points = points_by_request(after);
  for (const auto &[request, old_point] : points_by_request(before)) {
    const auto same = exact.find(old_point->request);
    const auto alike = new_points.find(request);
    if (same == exact.end() && alike == new_points.end()) {
      ++difference.only_before;
      continue;
    }
    const Point *new_point = same != exact.end() ? same->second : alike->second;
    ++difference.common_points;
    if (outcomes_differ(*old_point, *new_point)) {
      difference.points.push_back({old_point, new_point});
    }
  }
  difference.only_after =
      std::max(0, static_cast<int>(new_points.size()) - difference.common_points);
  std::ranges::sort(difference.points, {}, &Difference::ChangedPoint::before);
  return difference;
}

std::vector<Group> group_results(std::span<const NamedResult> results) {
  using Outcomes = std::map<Request, std::array<int, 5>>;
  std::map<std::pair<Properties, Outcomes>, std::size_t> group_numbers;
  std::vector<Group> groups;
  for (const NamedResult &named : results) {
    Outcomes outcomes;
    for (const Point &point : named.result.points) {
      outcomes.emplace(point.request, outcome_of(point));
    }
    const auto [known, is_new] = group_numbers.try_emplace(
        {properties_of(named.result), std::move(outcomes)}, groups.size());
    if (is_new) {
      groups.emplace_back();
    }
    groups[known->second].members.push_back(&named);
  }
  std::ranges::stable_sort(groups, std::greater{},
                           [](const Group &group) { return group.members.size(); });
  return groups;
}

} // namespace residency
