#include "result/consistency.hpp"

#include "result/chip_as_seen.hpp"
#include "util/text.hpp"

#include <numeric>

namespace residency::inline result {
namespace {

std::string inconsistency_in(const Distribution &distribution, std::string_view what,
                             long long total, long long cus) {
  long long counted_cus = 0;
  long long counted_total = 0;
  for (const auto &[count, bin_cus] : distribution.bins) {
    counted_cus += bin_cus;
    counted_total += 1LL * count * bin_cus;
  }
  const bool has_only_ends = counted_cus == 0;
  const bool agrees = has_only_ends
                          ? distribution.min() * cus <= total && total <= distribution.max() * cus
                          : counted_cus == cus && counted_total == total;
  return agrees ? "" : text("its {} per CU do not add up to {} on {} CUs", what, total, cus);
}

std::string inconsistency_in(const TracePeak &trace) {
  Distribution peaks;
  for (const TracedCu &cu : trace.cus) {
    peaks.add(cu.peak_waves);
  }
  if (peaks != trace.waves_per_cu) {
    return "its waves per CU are not the peaks of its traced CUs";
  }
  return inconsistency_in(peaks, "waves", trace.totals.waves, std::ssize(trace.cus));
}

std::string inconsistency_beside(const Point &point, const BesideCount &second,
                                 const DeviceIdentity &device) {
  const Kernel kernel = point.request.second().kernel;
  if (second.waves != 1LL * second.blocks * waves_per_block(device, kernel)) {
    return text("its second kernel has {} waves in {} blocks", second.waves, second.blocks);
  }
  Distribution firsts;
  for (const Mix &mix : second.mixes) {
    firsts.add(mix.first_blocks, mix.cus);
  }
  const Locations *locations = point.locations();
  if (firsts != (locations != nullptr ? locations->blocks_per_cu : Distribution{})) {
    return "its mixes do not match the first kernel's blocks per CU";
  }
  return second.mixes.empty() ? ""
                              : inconsistency_in(second.blocks_per_cu(), "second kernel's blocks",
                                                 second.blocks, cus_in(device, kernel.mode));
}

} // namespace

std::string inconsistency_in(const Point &point, const DeviceIdentity &device) {
  if (point.status() != Status::ok) {
    return {};
  }
  const Kernel &kernel = point.request.kernel;
  const long long block_waves = staying_waves_per_block(device, point.request);
  if (point.waves() < 1 || point.blocks() < 1 || point.blocks() > point.waves()) {
    return text("it has {} waves in {} blocks", point.waves(), point.blocks());
  }
  if (point.trace() != nullptr) {
    return inconsistency_in(*point.trace());
  }
  const bool has_whole_blocks =
      point.request.probe == Probe::census && !point.has(Mark::partial_blocks);
  if (has_whole_blocks && point.waves() != point.blocks() * block_waves) {
    return text("{} blocks of {} waves do not make {} waves", point.blocks(), block_waves,
                point.waves());
  }
  if (has_whole_blocks && point.beside() != nullptr) {
    if (std::string problem = inconsistency_beside(point, *point.beside(), device);
        !problem.empty()) {
      return problem;
    }
  }
  const auto adds_up = [](const std::vector<int> &parts, long long total) {
    return parts.empty() || std::accumulate(parts.begin(), parts.end(), 0LL) == total;
  };
  if (point.census() != nullptr && !adds_up(point.census()->waves_by_stream, point.waves())) {
    return "its waves by stream do not add up";
  }
  if (point.locations() == nullptr || !has_whole_blocks) {
    return {};
  }
  const Locations &locations = *point.locations();
  if (!adds_up(locations.waves_by_simd, point.waves()) ||
      !adds_up(locations.waves_by_engine, point.waves()) ||
      !adds_up(locations.waves_by_die, point.waves()) ||
      !adds_up(locations.blocks_by_cu, point.blocks())) {
    return "its totals by SIMD, engine, die or CU do not add up";
  }
  const int cus = cus_in(device, kernel.mode);
  const std::string blocks =
      inconsistency_in(locations.blocks_per_cu, "blocks", point.blocks(), cus);
  return blocks.empty() ? inconsistency_in(locations.waves_per_cu, "waves", point.waves(), cus)
                        : blocks;
}

std::string inconsistency_in(const Result &result) {
  const DeviceIdentity &device = result.device;
  if (cus_in_topology(device) > device.cus ||
      std::ranges::any_of(device.topology,
                          [](const Engine &engine) { return engine.cus.empty(); })) {
    return "its topology is inconsistent: it has an empty engine, or more CUs than the device";
  }
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    if (const std::string problem = inconsistency_in(result.points[index], device);
        !problem.empty()) {
      return text("points[{}] is inconsistent: {}", index, problem);
    }
  }
  return {};
}

} // namespace residency::inline result
