#include "measure/measurer.hpp"

#include "measure/locations.hpp"
#include "measure/survey.hpp"
#include "result/counter_totals.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace residency::measure {

namespace {

/// Says which kernel it is that cannot launch, or has no probe.
template <class Step> void about_second_kernel(Step step) {
  try {
    step();
  } catch (const device::PointRefused &refusal) {
    if (refusal.status != Status::unlaunchable && refusal.status != Status::unavailable) {
      throw;
    }
    const std::string reason = text("the second kernel: {}", refusal.what());
    throw refusal.refused_by ? device::PointRefused(*refusal.refused_by, reason)
                             : device::PointRefused(refusal.status, reason);
  }
}

} // namespace

Measurer::Measurer(device::Device &device, Settings settings)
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
  if (std::ranges::any_of(requests,
                          [](const Request &request) { return request.beside.has_value(); })) {
    try {
      m_calibration.window_polls_beside();
    } catch (const device::PointRefused &) { // NOLINT(bugprone-empty-catch): each point records it.
    }
  }
}

std::optional<int> Measurer::window_polls(int streams) {
  try {
    return m_calibration.window_polls(streams);
  } catch (const device::PointRefused &) {
    return std::nullopt;
  }
}

void Measurer::require_launchable(const Kernel &kernel) {
  if (const int most = identity().advertised.threads_per_block; kernel.block > most) {
    throw device::PointRefused(Refuser::runtime, text("a block has at most {} threads", most));
  }
  if (info().must_not_launch_misfits) {
    m_guard.require_fit(kernel);
  }
}

CensusCount Measurer::take_census(const Request &request, std::optional<int> expected_blocks_per_cu,
                                  WaveRecords records) {
  Attempt attempt = m_census.attempt_for(request, m_calibration.window_polls(request.streams),
                                         expected_blocks_per_cu);

  if (const std::optional<int> grid = fixed_grid(m_settings, request)) {
    attempt.launch.grid = *grid;
    attempt.grid_is_fixed = true;
  }
  return count_repeatedly(attempt, records);
}

int Measurer::blocks_that_fit_alone(const Kernel &kernel) {
  if (const auto known = m_blocks_alone_by_kernel.find(kernel);
      known != m_blocks_alone_by_kernel.end()) {
    return known->second;
  }
  const Request alone{.kernel = kernel};
  const Attempt attempt = m_census.attempt_for(alone, m_calibration.window_polls(1),
                                               m_device->runtime_blocks_per_cu(alone));
  const Tally tally = m_census.count_and_confirm(attempt).front();
  m_census.require_undisturbed(tally);
  return m_blocks_alone_by_kernel[kernel] = tally.blocks;
}

/// A block of the first kernel that waited for room would keep the second from starting, so the
/// first is launched with no more than fit.
CensusCount Measurer::take_census_of_two(const Request &request, WaveRecords records) {
  if (request.probe != Probe::census || request.streams != 1) {
    throw device::PointRefused(Status::unavailable,
                               "only a census on one stream can have a second kernel");
  }
  if (staying_waves_per_block(identity(), request) < 1) {
    throw device::PointRefused(Status::unavailable, "no wave of the first kernel would stay");
  }
  about_second_kernel([&] { require_launchable(request.second().kernel); });
  const int window = m_calibration.window_polls_beside();
  const int blocks_that_fit = blocks_that_fit_alone(request.kernel);
  const int first_grid =
      std::min(blocks_that_fit, fixed_grid(m_settings, request).value_or(blocks_that_fit));
  const Attempt attempt = m_census.attempt_beside(
      request, first_grid, window, m_device->runtime_blocks_per_cu(request.second()));
  CensusCount census;
  about_second_kernel([&] { census = count_repeatedly(attempt, records); });
  census.totals.saturated = first_grid == blocks_that_fit;
  return census;
}

CensusCount Measurer::count_repeatedly(Attempt attempt, WaveRecords records) {
  attempt.launch.wants_every_detail = records == WaveRecords::kept;

  const auto rank_of = [&](const Tally &tally) {
    return std::pair{!m_census.is_disturbed(tally), tally.waves};
  };
  Tally best;
  std::vector<int> repeat_waves;
  for (int repeat = 0; repeat < m_settings.repeats; ++repeat) {
    std::vector<Tally> tallies = m_census.count_and_confirm(attempt);
    for (const Tally &tally : tallies) {
      if (!m_census.is_disturbed(tally)) {
        repeat_waves.push_back(tally.waves);
      }
    }
    if (repeat == 0 || rank_of(tallies.front()) > rank_of(best)) {
      best = std::move(tallies.front());
    }
  }
  m_census.require_undisturbed(best);
  CensusCount census = describe(std::move(best), attempt.launch.request.kernel.mode);
  note_repeats(std::move(repeat_waves), census.totals);
  return census;
}

CensusCount Measurer::describe(Tally tally, Mode mode) const {
  const Survey &survey = m_census.survey();
  const int cus = cus_in(identity(), mode);
  CensusCount census{.why_no_locations = survey.why_no_locations.empty()
                                             ? why_not_credible(tally, cus)
                                             : survey.why_no_locations};
  const bool has_locations = census.why_no_locations.empty();
  const bool has_idle_cus =
      has_locations && tally.saturated && std::cmp_less(tally.cus.size(), cus);
  if (tally.first) {
    const Tally both{.waves = tally.waves, .blocks = tally.blocks, .cus = tally.cus};
    tally = first_kernel_of(std::move(tally));
    census.beside = second_kernel_of(both, tally, identity(), mode, has_locations);
  }
  census.totals = {.saturated = tally.saturated, .waves = tally.waves, .blocks = tally.blocks};
  if (has_locations) {
    const int simds_per_cu = survey.simds_per_cu * identity().cus / cus;
    census.locations = summarise_locations(tally, identity(), mode, simds_per_cu);
    census.allocation = tally.allocation;
    census.places = places_of(tally.records, info().layout);
  }

  const auto mark_if = [&](bool applies, Mark mark) {
    if (applies) {
      census.totals.marks.push_back(mark);
    }
  };
  mark_if(tally.has_partial_block, Mark::partial_blocks);
  mark_if(has_idle_cus, Mark::idle_cus);
  mark_if(std::ranges::min(tally.waves_by_stream) == 0, Mark::absent_streams);
  mark_if(!has_locations, Mark::no_locations);
  census.waves_by_stream = std::move(tally.waves_by_stream);
  census.records = std::move(tally.records);
  return census;
}

CounterPeak Measurer::run_counter(const Request &request) {
  const device::Launch launch{request, fixed_grid(settings(), request).value_or(0)};
  const long launched_blocks = static_cast<long>(launch.grid) * request.streams;
  const int block_waves = waves_per_block(identity(), request.kernel);
  Totals highest;
  std::vector<int> repeat_waves;
  for (int repeat = 0; repeat < settings().repeats; ++repeat) {
    const CounterTotals totals = m_device->counter(launch, settings().counter_sleeps);
    if (totals.waves != 0 || totals.blocks != 0 || totals.max_blocks == 0 ||
        std::cmp_greater(totals.max_blocks, launched_blocks) ||
        std::cmp_greater(totals.max_waves, launched_blocks * block_waves)) {
      throw DeviceError("the counter returned totals that cannot be right. The device's memory or "
                        "driver may be faulty; run `residency selftest` and report the output");
    }
    repeat_waves.push_back(static_cast<int>(totals.max_waves));
    highest.waves = std::max(highest.waves, repeat_waves.back());
    highest.blocks = std::max(highest.blocks, static_cast<int>(totals.max_blocks));
  }
  CounterPeak peak = counter_peak(highest, request, launch.grid, identity());
  note_repeats(std::move(repeat_waves), peak.totals);
  return peak;
}

void Measurer::note_repeats(std::vector<int> repeat_waves, Totals &totals) const {
  const bool varies = std::ranges::min(repeat_waves) != std::ranges::max(repeat_waves);
  if (varies) {
    totals.marks.push_back(Mark::varies);
  }
  if (varies || settings().repeats > 1) {
    totals.repeat_waves = std::move(repeat_waves);
  }
}

Request Measurer::resolve(const Request &request) {
  Request resolved = m_device->resolve(request);
  if (std::optional<Beside> &beside = resolved.beside) {
    beside->kernel.mode = resolved.kernel.mode;
    about_second_kernel([&] { beside->kernel = m_device->resolve(resolved.second()).kernel; });
  }
  return resolved;
}

std::optional<Request> Measurer::resolved(const Request &request) {
  try {
    return resolve(request);
  } catch (const device::PointRefused &) {
    return std::nullopt;
  }
}

Point Measurer::measure(const Request &request) {
  return measure(request, m_settings.keep_records ? WaveRecords::kept : WaveRecords::dropped);
}

Point Measurer::measure(const Request &request, WaveRecords records) {
  Point point{request};
  try {
    point.request = resolve(request);
    if (!request.beside) { // No runtime has an answer for two kernels.
      point.runtime_blocks_per_cu = m_device->runtime_blocks_per_cu(point.request);
    }
    require_launchable(point.request.kernel);
    if (request.beside) {
      point.observation = take_census_of_two(point.request, records);
    } else if (request.probe == Probe::census) {
      point.observation = take_census(point.request, point.runtime_blocks_per_cu, records);
    } else if (request.probe == Probe::counter) {
      point.observation = run_counter(point.request);
    } else {
      point.observation = NoCount{Status::unavailable, "a trace can only be imported"};
    }
  } catch (const device::PointRefused &refusal) {
    point.observation = NoCount{refusal.status, refusal.what(), refusal.refused_by};
  }
  return point;
}

} // namespace residency::measure
