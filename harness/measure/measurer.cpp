#include "measure/measurer.hpp"

#include "result/counter_totals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <utility>

namespace residency {

void Measurer::prepare(std::span<const Request> requests) {
  m_device->prepare(requests);
  for (const Request &request : requests) {
    if (request.probe == Probe::census) {
      window_polls(request.streams);
    }
  }
}

/// A block fits if a CU has been seen to hold that many one-wave blocks with the same registers.
void Measurer::require_fit(const Request &request) {
  const int waves = waves_per_block(identity(), request.kernel);
  if (request.kernel.block > identity().advertised.threads_per_block) {
    throw PointRefused(Status::unlaunchable, text("a block has at most {} threads",
                                                  identity().advertised.threads_per_block));
  }
  if (!info().must_not_launch_misfits || waves == 1) {
    return;
  }
  Kernel one_wave = request.kernel;
  one_wave.block = 1;
  one_wave.lds_bytes = 0;
  SeenCapacity &seen = m_capacity_by_registers[one_wave];
  // A count cut short would refuse a block that fits, so a refusal rests on a long window.
  for (; seen.waves_per_cu < waves && seen.tries < 2; ++seen.tries) {
    seen.waves_per_cu =
        m_census.most_waves_per_cu(m_device->resolve({.kernel = one_wave}), seen.tries > 0);
  }
  if (seen.waves_per_cu < waves) {
    throw PointRefused(Status::unlaunchable,
                       text("the block has {} waves, and with these registers one {} held only {}",
                            waves, name_of(unit_in(identity(), one_wave.mode)), seen.waves_per_cu));
  }
}

void Measurer::measure_counter(Point &point) {
  const Launch launch{point.request, fixed_grid(settings(), point.request).value_or(0)};
  const long launched_blocks = static_cast<long>(launch.grid) * point.request.streams;
  const int block_waves = waves_per_block(identity(), point.request.kernel);
  for (int repeat = 0; repeat < settings().repeats; ++repeat) {
    const CounterTotals totals = m_device->counter(launch, settings().counter_sleeps);
    if (totals.waves != 0 || totals.blocks != 0 || totals.max_blocks == 0 ||
        std::cmp_greater(totals.max_blocks, launched_blocks) ||
        std::cmp_greater(totals.max_waves, launched_blocks * block_waves)) {
      throw DeviceError("the counter returned totals that cannot be right. The device's memory or "
                        "driver may be faulty; run `residency selftest` and report the output");
    }
    point.repeat_waves.push_back(static_cast<int>(totals.max_waves));
    point.waves = std::max(point.waves, point.repeat_waves.back());
    point.blocks = std::max(point.blocks, static_cast<int>(totals.max_blocks));
  }
  judge_counter_totals(point, identity(), launch.grid);
}

std::optional<Request> Measurer::resolved(const Request &request) {
  try {
    return m_device->resolve(request);
  } catch (const PointRefused &) {
    return std::nullopt;
  }
}

Point Measurer::measure(const Request &request) {
  Point point{request};
  try {
    point.request = m_device->resolve(request);
    point.runtime_blocks_per_cu = m_device->runtime_blocks_per_cu(point.request);
    require_fit(point.request);
    if (request.probe == Probe::census) {
      m_census.measure(point);
    } else {
      measure_counter(point);
    }
  } catch (const PointRefused &refusal) {
    return {.request = point.request,
            .status = refusal.status,
            .reason = refusal.what(),
            .runtime_blocks_per_cu = point.runtime_blocks_per_cu};
  }
  if (std::ranges::adjacent_find(point.repeat_waves, std::not_equal_to{}) !=
      point.repeat_waves.end()) {
    point.marks.push_back(Mark::varies);
  } else if (settings().repeats == 1) {
    point.repeat_waves.clear();
  }
  return point;
}

} // namespace residency
