#include "report/web/slices.hpp"

namespace residency::report {
namespace {

std::size_t values_in(const Slice &slice) {
  std::size_t values = 0;
  for (auto each = slice.by_value.begin(); each != slice.by_value.end();
       each = slice.by_value.upper_bound(each->first)) {
    ++values;
  }
  return values;
}

/// Those with at least two values, the best first: in the default mode, long, and a census of the
/// usual block size.
std::vector<Slice> ranked_slices(const Axis &axis, const analysis::DeviceResults &device) {
  std::map<Request, Slice> by_fixed;
  for (const analysis::JudgedResult &run : device.runs) {
    for (const Point &point : run.result->points) {
      const Request &request = point.request;
      if (!point.can_judge() || point.trace() != nullptr || request.beside ||
          axis.of(request) < 0) {
        continue;
      }
      Request fixed = axis.unset_in(request);
      fixed.grid = fixed_grid(run.result->settings, request).value_or(0);
      by_fixed.try_emplace(fixed, fixed)
          .first->second.by_value.emplace(axis.of(request), Sighting{&point, &run});
    }
  }
  std::vector<std::pair<std::tuple<bool, std::size_t, bool, bool>, Slice *>> ranked;
  for (auto &[fixed, slice] : by_fixed) {
    if (slice.first() != slice.last()) {
      ranked.push_back({{fixed.kernel.mode == Mode{}, values_in(slice),
                         fixed.probe == Probe::census, fixed.kernel.block == 256},
                        &slice});
    }
  }
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto &each) { return each.first; });
  std::vector<Slice> slices;
  slices.reserve(ranked.size());
  for (const auto &[rank, slice] : ranked) {
    slices.push_back(std::move(*slice));
  }
  return slices;
}

} // namespace

std::vector<Slice> slices_to_plot(const Axis &axis, const analysis::DeviceResults &device) {
  const std::vector<Slice> slices = ranked_slices(axis, device);
  if (slices.empty()) {
    return {};
  }
  const Slice &best = slices.front();
  const auto sibling = std::ranges::find_if(slices, [&](const Slice &other) {
    return other.fixed.streams != best.fixed.streams &&
           streams_axis->with(other.fixed, best.fixed.streams) == best.fixed;
  });
  if (&axis != block_axis || sibling == slices.end()) {
    return {best};
  }
  return sibling->fixed.streams > best.fixed.streams ? std::vector{*sibling, best}
                                                     : std::vector{best, *sibling};
}

std::vector<std::optional<Slice>>
slices_to_overlay(const Axis &axis, std::span<const analysis::DeviceResults> devices) {
  std::map<int, std::vector<std::optional<Slice>>> by_block;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    for (Slice &slice : ranked_slices(axis, devices[device])) {
      std::optional<Slice> &best =
          by_block.try_emplace(slice.fixed.kernel.block, devices.size()).first->second[device];
      // More streams are less likely to have met a queue's limit.
      const bool is_fuller = best && values_in(slice) == values_in(*best) &&
                             slice.fixed.streams > best->fixed.streams &&
                             streams_axis->with(slice.fixed, best->fixed.streams) == best->fixed;
      if (!best || is_fuller) {
        best = std::move(slice);
      }
    }
  }
  const auto best = std::ranges::max_element(by_block, {}, [](const auto &entry) {
    std::pair<int, std::size_t> devices_and_values;
    for (const std::optional<Slice> &slice : entry.second) {
      devices_and_values.first += slice ? 1 : 0;
      devices_and_values.second += slice ? values_in(*slice) : 0;
    }
    return std::pair{devices_and_values, entry.first == 256};
  });
  return best == by_block.end() ? std::vector<std::optional<Slice>>{} : std::move(best->second);
}

} // namespace residency::report
