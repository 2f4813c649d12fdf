#include "measure/measurer.hpp"

#include "measure/locations.hpp"
#include "measure/survey.hpp"
#include "result/counter_totals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace residency {

Measurer::Measurer(Device &device, Settings settings)
    : m_device(&device), m_settings(std::move(settings)),
      m_census(device, m_settings.window_polls.has_value()),
      m_calibration(m_census, m_settings.window_polls), m_guard(m_census, m_calibration) {
  m_census.set_survey(survey_device(m_census, m_settings.window_polls));
}

void Measurer::prepare(std::span<const Request> requests) {
  m_device->prepare(requests);
  std::set<int> stream_counts;
  for (const Request &request : requests) {
    if (request.probe == Probe::census && stream_counts.insert(request.streams).second) {
      window_polls(request.streams);
    }
  }
}

std::optional<int> Measurer::window_polls(int streams) {
  try {
    return m_calibration.window_polls(streams);
  } catch (const PointRefused &) {
    return std::nullopt;
  }
}

void Measurer::require_launchable(const Kernel &kernel) {
  if (const int most = identity().advertised.threads_per_block; kernel.block > most) {
    throw PointRefused(Refuser::runtime, text("a block has at most {} threads", most));
  }
  if (info().must_not_launch_misfits) {
    m_guard.require_fit(kernel);
  }
}

void Measurer::measure_census(Point &point) {
  const Request &request = point.request;
  Attempt attempt = m_census.attempt_for(request, m_calibration.window_polls(request.streams),
                                         point.runtime_blocks_per_cu);
  attempt.launch.wants_every_detail = m_settings.keep_records;
  if (const std::optional<int> grid = fixed_grid(m_settings, request)) {
    attempt.launch.grid = *grid;
    attempt.grid_is_fixed = true;
  }

  const auto rank_of = [&](const Tally &tally) {
    return std::pair{!m_census.is_disturbed(tally), tally.waves};
  };
  Tally best;
  for (int repeat = 0; repeat < m_settings.repeats; ++repeat) {
    std::vector<Tally> tallies = m_census.count_and_confirm(attempt);
    for (const Tally &tally : tallies) {
      if (!m_census.is_disturbed(tally)) {
        point.repeat_waves.push_back(tally.waves);
      }
    }
    if (repeat == 0 || rank_of(tallies.front()) > rank_of(best)) {
      best = std::move(tallies.front());
    }
  }
  m_census.require_undisturbed(best);
  describe(std::move(best), point);
}

void Measurer::describe(Tally tally, Point &point) const {
  const Survey &survey = m_census.survey();
  const Mode mode = point.request.kernel.mode;
  const int cus = cus_in(identity(), mode);
  point.saturated = tally.saturated;
  point.waves = tally.waves;
  point.blocks = tally.blocks;
  point.reason =
      survey.why_no_locations.empty() ? why_not_credible(tally, cus) : survey.why_no_locations;
  if (point.reason.empty()) {
    const int simds_per_cu = survey.simds_per_cu * identity().cus / cus;
    point.locations = summarise_locations(tally, identity(), mode, simds_per_cu);
    point.allocation = tally.allocation;
  }

  const auto mark_if = [&](bool applies, Mark mark) {
    if (applies) {
      point.marks.push_back(mark);
    }
  };
  const bool has_locations = point.locations.has_value();
  mark_if(tally.has_partial_block, Mark::partial_blocks);
  mark_if(has_locations && tally.saturated && std::cmp_less(tally.cus.size(), cus), Mark::idle_cus);
  mark_if(std::ranges::min(tally.waves_by_stream) == 0, Mark::absent_streams);
  mark_if(!has_locations, Mark::no_locations);
  point.waves_by_stream = std::move(tally.waves_by_stream);
  point.records = std::move(tally.records);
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
    require_launchable(point.request.kernel);
    if (request.probe == Probe::census) {
      measure_census(point);
    } else {
      measure_counter(point);
    }
  } catch (const PointRefused &refusal) {
    return {.request = point.request,
            .status = refusal.status,
            .reason = refusal.what(),
            .runtime_blocks_per_cu = point.runtime_blocks_per_cu,
            .refused_by = refusal.refused_by};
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
