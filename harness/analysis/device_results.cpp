#include "analysis/device_results.hpp"

#include "hardware/catalogue.hpp"

namespace residency::analysis {
namespace {

/// A trace may name a device that a census names more fully, so the catalogue's name is used.
auto kind_of(const JudgedResult &run) {
  const Result &result = *run.result;
  const DeviceIdentity &device = result.device;
  const std::optional<Chip> known = find_device(device.name);
  return std::tuple{result.origin == Origin::simulated, known ? known->name : device.name,
                    device.target, device.cus};
}

bool census_confirms(const DeviceResults &device, const Request &counted, double blocks_per_cu) {
  if (counted.probe != Probe::counter) {
    return false;
  }
  const Request census{.kernel = counted.kernel, .streams = counted.streams};
  return std::ranges::any_of(device.runs, [&](const JudgedResult &run) {
    const auto point = std::ranges::find(run.result->points, census, &Point::request);
    return point != run.result->points.end() &&
           run.judge.verdict(*point, Claim{blocks_per_cu}) == Verdict::exact;
  });
}

} // namespace

long long DeviceResults::points_by(Probe probe) const {
  long long points = 0;
  for (const JudgedResult &run : runs) {
    points += std::ranges::count_if(
        run.result->points, [&](const Point &point) { return point.request.probe == probe; });
  }
  return points;
}

long long DeviceResults::pending_points() const {
  long long points = 0;
  for (const JudgedResult &run : runs) {
    points += std::ssize(run.result->pending);
  }
  return points;
}

std::vector<MergedMisses> DeviceResults::misses() const {
  std::vector<MergedMisses> merged;
  for (const JudgedResult &run : runs) {
    for (const MissGroup &group : run.card.groups) {
      auto like_it = std::ranges::find_if(merged, [&](const MergedMisses &other) {
        const MissGroup &first = *other.first;
        return first.entrant == group.entrant && first.symptom == group.symptom &&
               first.cause == group.cause;
      });
      if (like_it == merged.end()) {
        like_it = merged.insert(merged.end(), {&group, &run});
      }
      like_it->points += static_cast<int>(group.misses.size());
      const auto is_confirmed = [&](const Miss &miss) {
        return census_confirms(*this, run.result->points[miss.point].request,
                               miss.claimed_blocks_per_cu);
      };
      like_it->census_confirms_claims =
          like_it->census_confirms_claims && std::ranges::all_of(group.misses, is_confirmed);
    }
  }
  std::ranges::stable_sort(merged, {}, [&](const MergedMisses &each) {
    const auto entrant = std::ranges::find(totals, each.first->entrant, &Score::name);
    return std::tuple{entrant, each.first->verdict != Verdict::wrong, -each.points};
  });
  return merged;
}

std::vector<DeviceResults> results_by_device(std::span<const Result *const> results,
                                             const std::optional<Chip> &constants) {
  std::vector<DeviceResults> devices;
  std::map<decltype(kind_of(std::declval<JudgedResult>())), std::size_t> index_by_kind;
  for (const Result *result : results) {
    JudgedResult run{result, Judge{*result, constants}, {}};
    run.card = scorecard_of(all_entrants(*result, run.judge), *result, run.judge);
    const auto [entry, is_new] = index_by_kind.try_emplace(kind_of(run), devices.size());
    DeviceResults &device = is_new ? devices.emplace_back() : devices[entry->second];
    add_to_totals(device.totals, run.card.scores);
    device.runs.push_back(std::move(run));
  }
  return devices;
}

std::vector<Score> totals_of(std::span<const DeviceResults> devices, bool of_simulated) {
  std::vector<Score> totals;
  for (const DeviceResults &device : devices) {
    if (device.is_simulated() == of_simulated) {
      add_to_totals(totals, device.totals);
    }
  }
  return totals;
}

} // namespace residency::analysis
