#include "analysis/characterise/groundwork.hpp"

#include <algorithm>
#include <utility>

namespace residency::analysis {
namespace {

constexpr int most_simds = 8;

/// A probe is compiled for one wave size, so it cannot find another. It can only fail to count
/// whole blocks.
Finding wave_size_of(const Result &result) {
  Finding finding = Finding::assumed(Constant::wave_size, result.device.wave_size);
  PointIndices partial;
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    if (result.points[index].has(Mark::partial_blocks)) {
      partial.push_back(index);
    }
  }
  if (2 * partial.size() > result.points.size()) {
    finding.confidence = Confidence::contradictory;
    finding.points = partial;
  }
  return finding;
}

/// The locations of a sound point in the default mode, if they have its waves by SIMD.
const Locations *simd_locations(const Point &point) {
  const Locations *locations = point.locations();
  const bool has_simds = locations != nullptr && !locations->waves_by_simd.empty();
  const bool is_plain = point.request.kernel.mode == Mode{} && !point.request.beside;
  return has_simds && point.is_sound() && is_plain ? locations : nullptr;
}

/// Up to the highest that held a wave.
int simds_used(const Locations &locations) {
  const std::vector<int> &waves = locations.waves_by_simd;
  int used = 1;
  for (int simd = 0; std::cmp_less(simd, waves.size()); ++simd) {
    used = waves[simd] > 0 ? simd + 1 : used;
  }
  return std::min(used, most_simds);
}

void add_simds(const Result &result, Groundwork &groundwork) {
  int seen = 0;
  for (const Point &point : result.points) {
    const Locations *locations = simd_locations(point);
    seen = std::max(seen, locations != nullptr ? simds_used(*locations) : 0);
  }
  // A block with more waves than that would have reached another SIMD, if there were one.
  const auto shows_there_is_no_other = [&](const Point &point) {
    return simd_locations(point) != nullptr &&
           waves_per_block(result.device, point.request.kernel) > seen;
  };
  const auto proof = std::ranges::find_if(result.points, shows_there_is_no_other);
  constexpr Constant constant = Constant::simds_per_cu;
  if (seen != 0 && result.device.vendor == Vendor::nvidia) {
    // The probe takes two bits of a warp's number for its partition, so it always finds four.
    groundwork.simds = Finding::assumed(constant, seen);
    groundwork.possible_simds = {seen};
  } else if (proof != result.points.end()) {
    groundwork.simds =
        Finding::exactly(constant, seen, {static_cast<std::size_t>(proof - result.points.begin())});
    groundwork.possible_simds = {seen};
  } else {
    groundwork.simds = {.constant = constant, .confidence = Confidence::ambiguous};
    std::vector<int> &possible = groundwork.possible_simds;
    possible = {4, 2, 8, 1, 3, 6, 5, 7};
    std::erase_if(possible, [&](int simds) { return simds < seen; });
    std::ranges::stable_partition(possible, [&](int simds) { return simds == seen; });
  }
}

/// Several one-wave blocks on one CU spread over its SIMDs, unless every block starts on the first.
std::optional<bool> starts_on_first_simd(const Result &result) {
  constexpr int too_many_for_chance = 8;
  std::optional<bool> found;
  for (const Point &point : result.points) {
    const Locations *locations = simd_locations(point);
    if (locations == nullptr || point.waves() != point.blocks()) {
      continue;
    }
    if (simds_used(*locations) > 1) {
      return false;
    }
    if (locations->blocks_per_cu.max() > 1 && point.blocks() >= too_many_for_chance) {
      found = true;
    }
  }
  return found;
}

/// Whether a CU could have held another of this point's blocks.
bool left_room(const Point &point, const Result &result) {
  return std::ranges::any_of(result.points, [&](const Point &other) {
    if (other.request.kernel != point.request.kernel || !other.is_sound()) {
      return false;
    }
    return point.locations() != nullptr && other.locations() != nullptr
               ? other.locations()->blocks_per_cu.max() > point.locations()->blocks_per_cu.max()
               : other.blocks() > point.blocks();
  });
}

/// Streams that do not fill the device are all resident, unless they share a queue.
Finding hardware_queues_of(const Result &result) {
  int most_resident = 1;
  bool is_the_limit = false;
  PointIndices shown_by;
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    const Point &point = result.points[index];
    if (!point.is_sound() || point.census() == nullptr) {
      continue;
    }
    const auto is_resident = [](int waves) { return waves > 0; };
    const int resident =
        static_cast<int>(std::ranges::count_if(point.census()->waves_by_stream, is_resident));
    const bool some_waited =
        point.request.grid == 1 && resident < point.request.streams && left_room(point, result);
    if (resident > most_resident || (resident == most_resident && some_waited)) {
      most_resident = resident;
      is_the_limit = some_waited;
      shown_by = {index};
    }
  }
  // The runtime opens as many queues as it is set to, so finding that number measures nothing.
  constexpr Constant constant = Constant::hardware_queues;
  const int advertised = result.device.hardware_queues;
  if (most_resident == advertised || (most_resident < advertised && !is_the_limit)) {
    return Finding::assumed(constant, advertised);
  }
  return is_the_limit ? Finding::exactly(constant, most_resident, shown_by)
                      : Finding::at_least(constant, most_resident, most_resident, shown_by);
}

} // namespace

std::vector<Hypothesis> Groundwork::hypotheses(bool may_stall) const {
  std::vector<Hypothesis> all;
  for (const Placement placement : {Placement::varies, Placement::fixed}) {
    const bool is_fixed = placement == Placement::fixed;
    for (const int simds_per_cu : possible_simds) {
      if (simds_per_cu == 1 ? !is_fixed : starts_on_first_simd.value_or(is_fixed) == is_fixed) {
        all.push_back({.wave_size = wave_size.value.value_or(1),
                       .hardware_queues = hardware_queues.value.value_or(1),
                       .has_agprs = has_agprs,
                       .simds_per_cu = simds_per_cu,
                       .placement = placement,
                       .may_stall = may_stall});
      }
    }
  }
  return all;
}

Groundwork groundwork_of(const Result &result) {
  const auto has_agprs = [](const Point &point) {
    return point.can_judge() && point.request.kernel.agprs > 0;
  };
  Groundwork groundwork{.wave_size = wave_size_of(result),
                        .hardware_queues = hardware_queues_of(result),
                        .starts_on_first_simd = starts_on_first_simd(result),
                        .has_agprs = std::ranges::any_of(result.points, has_agprs)};
  add_simds(result, groundwork);
  return groundwork;
}

} // namespace residency::analysis
