#include "measure/census_taker.hpp"

#include "result/chip_as_seen.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <utility>

namespace residency::measure {
namespace {

constexpr int tries_when_disturbed = 3;
constexpr int most_confirming_launches = 4;
constexpr int wary_counts_after_a_cut = 100;

void double_window(Attempt &attempt) {
  attempt.window_polls = std::min(2 * attempt.window_polls, Settings::max_window_polls);
}

void double_grid(Attempt &attempt) {
  attempt.launch.grid = std::min(2 * attempt.launch.grid, Settings::max_grid);
}

} // namespace

CensusTaker::CensusTaker(device::Device &device, bool window_is_fixed)
    : m_device(&device), m_window_is_fixed(window_is_fixed), m_survey{device.info().identity},
      m_tallier(device.info().layout),
      m_cu_mode_tallier(in_mode(device.info().layout, {.cu_mode = device.info().has_modes})) {}

Attempt CensusTaker::attempt_for(const Request &request, int window_polls,
                                 std::optional<int> expected_blocks_per_cu) const {
  const DeviceIdentity &device = m_survey.identity;
  const int by_slots =
      std::max(1, device.advertised.waves_per_cu / waves_per_block(device, request.kernel));
  const int expected = std::clamp(expected_blocks_per_cu.value_or(by_slots), 1, by_slots);
  const long with_spare = expected + 1 + (expected / 8);
  const long units = m_cus_if_dies_were_equal;
  const long grid = units * cus_in(device, request.kernel.mode) / device.cus * with_spare;
  return {{request, static_cast<int>(std::min<long>(grid, Settings::max_grid))}, window_polls};
}

Attempt CensusTaker::attempt_beside(const Request &request, int first_grid, int window_polls,
                                    std::optional<int> expected_blocks_per_cu) const {
  Attempt attempt = attempt_for(request.second(), window_polls, expected_blocks_per_cu);
  attempt.launch.request = request;
  attempt.launch.first_grid = first_grid;
  return attempt;
}

Attempt CensusTaker::plainest_attempt(int streams, int window_polls) const {
  const Request plainest{.kernel = {.block = m_survey.identity.wave_size}, .streams = streams};
  return attempt_for(m_device->resolve(plainest), window_polls);
}

void CensusTaker::set_survey(Survey survey) {
  m_survey = std::move(survey);
  m_cus_if_dies_were_equal = cus_if_dies_were_equal(m_survey.identity);
}

int CensusTaker::launch(const Attempt &attempt) {
  const int waves = m_device->census(attempt.launch, attempt.window_polls);
  ++m_launches;
  return waves;
}

Tally CensusTaker::tally_of_last(const device::Launch &launch) {
  const Kernel &kernel = launch.request.kernel;
  const device::Census census = m_device->last_census(launch.wants_every_detail);
  Tallier &tallier = kernel.mode.cu_mode ? m_cu_mode_tallier : m_tallier;
  Tally tally = tallier.tally(census, launch, m_survey.identity);
  if (launch.wants_every_detail) {
    tally.records.reserve(census.records.size());
    for (std::size_t ticket = 0; ticket < census.records.size(); ++ticket) {
      const WaveRecord &record = census.records[ticket];
      const WaveDetail &detail = census.details[ticket];
      tally.records.push_back({record.stream, record.block, record.wave_in_block, record.id.place,
                               record.id.die, detail.queue_id, record.place_on_leaving,
                               detail.gpr_allocation, detail.lds_allocation});
    }
  }
  return tally;
}

bool CensusTaker::is_disturbed(const Tally &tally) const {
  const bool slots_are_credible = m_survey.why_no_locations.empty() && !tally.has_split_block;
  return tally.timed_out || tally.has_moved_wave || (slots_are_credible && tally.has_shared_slot);
}

void CensusTaker::require_undisturbed(const Tally &tally) const {
  if (tally.timed_out) {
    throw device::PointRefused(Status::timeout,
                               "a wave gave up waiting for the count to close: the GPU is "
                               "busy or very slow, or launches are serialised");
  }
  // A preempted wave stays counted while another takes its place.
  if (is_disturbed(tally)) {
    throw device::PointRefused(
        Status::disturbed,
        text("waves {} on every try, so the count of {} may be too high: another "
             "program may be using the GPU",
             tally.has_moved_wave ? "moved" : "shared slots", tally.waves));
  }
}

/// Whether every CU held the same. A count that is cut short seldom leaves them so.
bool CensusTaker::is_even(const Tally &tally, Mode mode) const {
  const int cus = cus_in(m_survey.identity, mode);
  if (!m_survey.why_no_locations.empty()) {
    return tally.blocks % cus == 0;
  }
  return std::cmp_equal(tally.cus.size(), cus) &&
         std::ranges::adjacent_find(tally.cus, std::not_equal_to{}, &Tally::Cu::blocks) ==
             tally.cus.end();
}

/// Room that calibration never saw may be waiting for a slow CU or a late stream.
bool CensusTaker::leaves_room(const Tally &tally, Mode mode) const {
  return !tally.saturated || tally.blocks < cus_in(m_survey.identity, mode);
}

Tally CensusTaker::count_from_last(Attempt &attempt) {
  for (int disturbed_tries = 0;; launch(attempt)) {
    Tally tally = tally_of_last(attempt.launch);
    const bool grid_may_grow = !attempt.grid_is_fixed && attempt.launch.grid < Settings::max_grid;
    if (const int seated = tally.first ? tally.first->blocks : 0;
        seated < attempt.launch.first_grid && !tally.has_moved_wave) {
      attempt.launch.first_grid = seated; // Placement left less room than when it ran alone.
    } else if (is_disturbed(tally)) {
      if (++disturbed_tries == tries_when_disturbed) {
        return tally;
      }
    } else if (!tally.saturated && grid_may_grow) {
      double_grid(attempt);
    } else if (tally.has_partial_block && attempt.window_polls < Settings::max_window_polls) {
      double_window(attempt);
    } else {
      return tally;
    }
  }
}

Tally CensusTaker::count(Attempt &attempt) {
  launch(attempt);
  return count_from_last(attempt);
}

std::vector<Tally> CensusTaker::count_and_confirm(Attempt attempt) {
  const Mode mode = attempt.launch.request.kernel.mode;
  std::vector<Tally> tallies;
  tallies.push_back(count(attempt));
  const bool counted_every_block =
      !tallies.front().saturated &&
      tallies.front().blocks == attempt.launch.grid * attempt.launch.request.streams;
  if (is_disturbed(tallies.front()) ||
      (counted_every_block && !tallies.front().has_partial_block)) {
    return tallies;
  }
  if (!is_even(tallies.front(), mode)) {
    double_window(attempt);
    if (!attempt.grid_is_fixed) {
      double_grid(attempt); // One die's share may have run out.
    }
  }

  // Two launches can be cut short at the same count, but hardly three.
  const auto repeats_needed = [&] { return m_wary_counts_left > 0 || tallies.size() > 1 ? 2 : 1; };
  int repeats = 0;
  for (int round = 0; round < most_confirming_launches && repeats < repeats_needed(); ++round) {
    double_window(attempt);
    if (!m_window_is_fixed && leaves_room(tallies.front(), mode)) {
      attempt.window_polls = std::max(attempt.window_polls, long_window_polls);
    }
    const int highest_waves = tallies.front().waves;
    if (launch(attempt) == highest_waves) {
      ++repeats; // The same number needs no records, which makes this launch cheap.
      continue;
    }
    Tally other = count_from_last(attempt);
    if (is_disturbed(other)) {
      return {std::move(other)};
    }
    if (other.waves == highest_waves) {
      ++repeats;
    } else if (other.waves > highest_waves) {
      repeats = 0;
      tallies.insert(tallies.begin(), std::move(other));
    } else {
      tallies.push_back(std::move(other));
    }
  }

  m_wary_counts_left = std::max(0, m_wary_counts_left - 1);
  const bool others_were_cut_short =
      tallies.size() > 1 && repeats > 0 && is_even(tallies.front(), mode);
  if (others_were_cut_short) {
    m_wary_counts_left = wary_counts_after_a_cut;
    tallies.resize(1);
  }
  return tallies;
}

} // namespace residency::measure
