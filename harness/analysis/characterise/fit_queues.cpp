#include "analysis/characterise/steps.hpp"

#include <algorithm>
#include <map>

namespace residency::analysis {
namespace {

int fullest_engine_of(const Sample &seen) { return seen.waves_per_engine.value_or(Span{}).most; }

/// The fewest waves that one queue must allow in an engine, for this sample to be as it is.
int least_limit_for(const Sample &seen, int hardware_queues) {
  const int blocks = fullest_engine_of(seen) / seen.waves_per_block;
  return divide_up(blocks, std::min(seen.request.streams, hardware_queues)) * seen.waves_per_block;
}

} // namespace

/// The census expects blocks to split at the advertised size, and finds partial ones if they do
/// not.
Finding fit_wave_size(const Result &result) {
  const int wave_size = result.device.wave_size;
  PointIndices at_the_edge;
  PointIndices partial;
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    const Point &point = result.points[index];
    const int block = point.request.kernel.block;
    if (point.has(Mark::partial_blocks)) {
      partial.push_back(index);
    } else if (point.is_sound() && (block == wave_size || block == wave_size + 1)) {
      at_the_edge.push_back(index);
    }
  }
  Finding finding = Finding::exactly(Constant::wave_size, wave_size, at_the_edge);
  if (2 * partial.size() > result.points.size()) {
    finding.confidence = Confidence::contradictory;
    finding.points = partial;
  }
  return finding;
}

/// Streams that do not fill the device are all resident, unless they share a queue.
Finding fit_hardware_queues(const Result &result) {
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
        !point.saturated() && point.request.grid == 1 && resident < point.request.streams;
    if (resident > most_resident || (resident == most_resident && some_waited)) {
      most_resident = resident;
      is_the_limit = some_waited;
      shown_by = {index};
    }
  }
  if (is_the_limit) {
    return Finding::exactly(Constant::hardware_queues, most_resident, shown_by);
  }
  const int likeliest = std::max(most_resident, result.device.hardware_queues);
  return Finding::at_least(Constant::hardware_queues, most_resident, likeliest, shown_by);
}

/// A stall leaves larger engines short at a load far below any queue limit.
bool engines_stall(const Chip &chip, const SampleSet &samples) {
  const auto [smallest, largest] = std::ranges::minmax(engine_sizes(chip));
  int fullest_engine = 0;
  for (const Sample &seen : samples.all) {
    if (seen.request.streams == 1) {
      fullest_engine = std::max(fullest_engine, fullest_engine_of(seen));
    }
  }
  const auto shows_a_stall = [&](const Sample &seen) {
    if (!seen.waves_per_engine || seen.request.streams != 1 || seen.request.kernel.mode != Mode{} ||
        !samples.may_fit_with(seen.waves_per_block)) {
      return false;
    }
    const Span engines = *seen.waves_per_engine;
    const bool engines_are_level = engines.most - engines.least <= seen.waves_per_block;
    const bool load_is_light = engines.most + (2 * seen.waves_per_block) < fullest_engine;
    return seen.least_blocks() < seen.most_blocks() && engines_are_level && load_is_light;
  };
  return smallest != largest && std::ranges::any_of(samples.all, shows_a_stall);
}

/// Where more streams brought more waves, one queue was at its limit.
Finding fit_queue_limit(const Chip &chip, const SampleSet &samples, bool stalls) {
  std::map<Kernel, const Sample *> fullest_by_kernel;
  int least = 0;
  for (const Sample &seen : samples.all) {
    const Sample *&fullest = fullest_by_kernel[seen.request.kernel];
    if (fullest == nullptr || seen.waves > fullest->waves) {
      fullest = &seen;
    }
    least = std::max(least, least_limit_for(seen, chip.hardware_queues));
  }

  std::optional<int> most;
  PointIndices points;
  for (const Sample *seen : samples.with_role(Role::plain)) {
    const Sample &fullest = *fullest_by_kernel.at(seen->request.kernel);
    const bool grew =
        stalls ? fullest.most_blocks() > seen->most_blocks() : fullest.waves > seen->waves;
    if (seen->waves_per_engine && seen->request.streams == 1 && fullest.request.streams > 1 &&
        grew) {
      const int short_of_one_more = fullest_engine_of(*seen) + seen->waves_per_block - 1;
      most = std::min(most.value_or(short_of_one_more), short_of_one_more);
      points.insert(points.end(), {seen->point, fullest.point});
    }
  }

  constexpr Constant limit = Constant::waves_per_engine_per_queue;
  if (!most || least == 0) {
    return Finding::not_limiting(limit);
  }
  if (least > *most) {
    // Something else held the one queue back. The judge will say whether a limit explains it.
    return Finding::at_least(limit, least, least, points);
  }
  std::set<int> candidates;
  for (int waves = least; waves <= *most; ++waves) {
    candidates.insert(waves);
  }
  return Finding::one_of(limit, least, candidates, points);
}

} // namespace residency::analysis
