#include "measure/census_taker.hpp"

#include "measure/locations.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <utility>

namespace residency {
namespace {

constexpr int shortest_window_polls = 4;

/// About a millisecond on a GPU, far longer than any pause in an undisturbed dispatch.
constexpr int long_window_polls = 1024;

constexpr int tries_when_disturbed = 3;
constexpr int confirmations = 3;
constexpr int points_per_spot_check = 64;

int lengthened(int window_polls, int factor) {
  return std::min(window_polls * factor, Settings::max_window_polls);
}

int enlarged(int grid) { return std::min(2 * grid, Settings::max_grid); }

const Tally &fullest(const std::vector<Tally> &tallies) {
  return *std::ranges::max_element(tallies, {}, &Tally::waves);
}

} // namespace

CensusTaker::CensusTaker(Device &device, Settings settings)
    : m_device(&device), m_settings(std::move(settings)), m_identity(device.info().identity),
      m_tallier(device.info().layout),
      m_cu_mode_tallier(in_mode(device.info().layout, {.cu_mode = device.info().has_modes})) {
  try {
    survey();
  } catch (const PointRefused &refusal) {
    throw DeviceError(
        text("the plainest probe cannot run on {}: {}", m_identity.id, refusal.what()));
  }
}

CensusTaker::Attempt CensusTaker::first_attempt(const Request &request, int window_polls) {
  // Only a first guess, from what the runtime says. It is doubled until blocks are left over.
  const int by_slots =
      std::max(1, m_identity.advertised.waves_per_cu / waves_per_block(m_identity, request.kernel));
  const int guess =
      std::clamp(m_device->runtime_blocks_per_cu(request).value_or(by_slots), 1, by_slots);
  const long grid =
      static_cast<long>(cus_in(m_identity, request.kernel.mode)) * (guess + 1 + (guess / 8));
  return {{request, static_cast<int>(std::min<long>(grid, Settings::max_grid))}, window_polls};
}

/// One-wave blocks take longest to fill a device.
CensusTaker::Attempt CensusTaker::plainest_attempt(int streams, int window_polls) {
  return first_attempt(
      m_device->resolve({.kernel = {.block = m_identity.wave_size}, .streams = streams}),
      window_polls);
}

Tally CensusTaker::count_once(const Attempt &attempt) {
  ++m_launches;
  const Kernel &kernel = attempt.launch.request.kernel;
  const Census census = m_device->census(attempt.launch, attempt.window_polls);
  Tally tally = (kernel.mode.cu_mode ? m_cu_mode_tallier : m_tallier)
                    .tally(census, attempt.launch, waves_per_block(m_identity, kernel));
  for (std::size_t ticket = 0; attempt.launch.wants_every_detail && ticket < census.records.size();
       ++ticket) {
    const WaveRecord &record = census.records[ticket];
    const WaveDetail &detail = census.details[ticket];
    tally.records.push_back({record.stream, record.block, record.wave_in_block, record.id.place,
                             record.id.die, detail.queue_id, record.place_on_leaving,
                             detail.gpr_allocation, detail.lds_allocation});
  }
  return tally;
}

bool CensusTaker::is_disturbed(const Tally &tally) const {
  return tally.timed_out || tally.has_moved_wave ||
         (m_why_no_locations.empty() && tally.has_shared_slot && !tally.has_split_block);
}

bool CensusTaker::is_uneven(const Tally &tally, Mode mode) const {
  const int cus = cus_in(m_identity, mode);
  if (!m_why_no_locations.empty()) {
    return tally.blocks % cus != 0;
  }
  return std::cmp_not_equal(tally.cus.size(), cus) ||
         std::ranges::adjacent_find(tally.cus, std::not_equal_to{}, &Tally::Cu::blocks) !=
             tally.cus.end();
}

Tally CensusTaker::count_until_sound(Attempt &attempt) {
  for (int disturbed_tries = 0;;) {
    Tally tally = count_once(attempt);
    if (is_disturbed(tally)) {
      if (++disturbed_tries == tries_when_disturbed) {
        return tally;
      }
    } else if (!tally.saturated && !attempt.grid_is_fixed &&
               attempt.launch.grid < Settings::max_grid) {
      attempt.launch.grid = enlarged(attempt.launch.grid);
    } else if (tally.has_partial_block && attempt.window_polls < Settings::max_window_polls) {
      attempt.window_polls = lengthened(attempt.window_polls, 2);
    } else {
      return tally;
    }
  }
}

/// Returns every count that stands, which is one unless they vary.
std::vector<Tally> CensusTaker::count_and_confirm(Attempt attempt) {
  const Request &request = attempt.launch.request;
  const Mode mode = request.kernel.mode;
  const bool is_spot_check = ++m_points % points_per_spot_check == 0;
  std::vector<Tally> tallies;
  tallies.push_back(count_until_sound(attempt));
  const Tally &first = tallies.front();
  const bool counted_all = first.blocks == attempt.launch.grid * request.streams;
  // A count cut short would have to stop just where the runtime expects it to, on every CU.
  const bool first_is_even = !is_uneven(first, mode);
  const bool is_expected = first_is_even && m_device->runtime_blocks_per_cu(request) ==
                                                first.blocks / cus_in(m_identity, mode);
  if (is_disturbed(first) || counted_all || (is_expected && !is_spot_check)) {
    return tallies;
  }
  for (int round = 0; round < confirmations; ++round) {
    const int last_waves = tallies.back().waves;
    // Room that calibration never saw may be waiting for a slow CU or a late stream.
    const bool has_room =
        tallies.back().blocks < cus_in(m_identity, mode) || !tallies.back().saturated;
    attempt.window_polls = std::max(lengthened(attempt.window_polls, 4),
                                    has_room && !m_settings.window_polls ? long_window_polls : 0);
    if (round == 0 && !first_is_even && !attempt.grid_is_fixed) {
      attempt.launch.grid = enlarged(attempt.launch.grid); // One die's share may have run out.
    }
    Tally next = count_until_sound(attempt);
    if (is_disturbed(next)) {
      return {std::move(next)};
    }
    if (next.waves == last_waves) {
      break;
    }
    if (next.waves > fullest(tallies).waves && !is_uneven(next, mode)) {
      // The others were cut short. If a spot check finds that, the window is too short for this
      // device.
      if (is_expected && !m_settings.window_polls) {
        m_window_polls_by_streams[request.streams] = attempt.window_polls;
      }
      tallies.clear();
    }
    tallies.push_back(std::move(next));
  }
  return tallies;
}

void CensusTaker::survey() {
  const int window = m_settings.window_polls.value_or(long_window_polls);
  Attempt attempt = plainest_attempt(1, window);
  Tally tally = count_until_sound(attempt);
  if (!tally.has_shared_slot && std::cmp_less(tally.cus.size(), m_identity.cus)) {
    // One queue may not reach every CU.
    attempt = plainest_attempt(4, window);
    tally = count_until_sound(attempt);
  }
  // Preemption also makes waves share slots, but it moves them, or gives another count each time.
  if (tally.timed_out || tally.has_moved_wave ||
      (tally.has_shared_slot && count_once(attempt).waves != tally.waves)) {
    return;
  }
  m_why_no_locations = why_not_credible(tally, m_identity.cus);
  if (m_why_no_locations.empty()) {
    m_identity.topology = topology_of(tally);
    m_identity.engines = static_cast<int>(m_identity.topology.size());
    m_simds_per_cu = static_cast<int>(
        std::ranges::count_if(tally.waves_by_simd, [](int waves) { return waves > 0; }));
  }
}

/// Twice the shortest window that counts as many as a very long one.
int CensusTaker::calibrate(Attempt attempt) {
  const auto waves_with = [&](int window_polls) {
    attempt.window_polls = window_polls;
    const Tally tally = count_until_sound(attempt);
    return is_disturbed(tally) ? 0 : tally.waves;
  };
  int longest = long_window_polls;
  int most_waves = waves_with(longest);
  while (longest < Settings::max_window_polls) {
    const int waves = waves_with(2 * longest);
    if (waves <= most_waves) {
      break;
    }
    most_waves = waves;
    longest *= 2;
  }
  int window = most_waves == 0 ? longest : shortest_window_polls;
  while (window < longest && std::min(waves_with(window), waves_with(window)) < most_waves) {
    window *= 2;
  }
  return lengthened(window, 2);
}

int CensusTaker::window_polls(int streams) {
  if (m_settings.window_polls) {
    return *m_settings.window_polls;
  }
  if (!m_window_polls_by_streams.contains(streams)) {
    Attempt attempt = plainest_attempt(streams, long_window_polls);
    const int to_fill = calibrate(attempt);
    // A stream can start late and unseen while the others are still filling the device.
    attempt.launch.grid = 1;
    attempt.grid_is_fixed = true;
    m_window_polls_by_streams[streams] =
        streams == 1 ? to_fill : std::max(to_fill, calibrate(attempt));
  }
  return m_window_polls_by_streams[streams];
}

int CensusTaker::most_waves_per_cu(const Request &request, bool patiently) {
  Attempt attempt =
      first_attempt(request, patiently ? m_settings.window_polls.value_or(long_window_polls)
                                       : window_polls(request.streams));
  const Tally tally = count_until_sound(attempt);
  require_undisturbed(tally);
  const int cus = cus_in(m_identity, request.kernel.mode);
  return why_not_credible(tally, cus).empty()
             ? std::ranges::max(tally.cus, {}, &Tally::Cu::waves).waves
             : divide_up(tally.waves, cus);
}

void CensusTaker::require_undisturbed(const Tally &tally) const {
  if (tally.timed_out) {
    throw PointRefused(Status::timeout, "a wave gave up waiting for the count to close: the GPU is "
                                        "busy, or launches are serialised");
  }
  // A preempted wave stays counted while another takes its place.
  if (is_disturbed(tally)) {
    throw PointRefused(Status::disturbed,
                       text("waves {} on every try, so the count of {} may be too high: another "
                            "program may be using the GPU",
                            tally.has_moved_wave ? "moved" : "shared slots", tally.waves));
  }
}

void CensusTaker::describe(Tally &tally, Point &point) const {
  require_undisturbed(tally);
  const Mode mode = point.request.kernel.mode;
  const int cus = cus_in(m_identity, mode);
  point.saturated = tally.saturated;
  point.waves = tally.waves;
  point.blocks = tally.blocks;
  point.reason = m_why_no_locations.empty() ? why_not_credible(tally, cus) : m_why_no_locations;
  if (point.reason.empty()) {
    point.locations =
        summarise_locations(tally, m_identity, mode, m_simds_per_cu * m_identity.cus / cus);
    point.allocation = tally.allocation;
  }
  for (const auto &[applies, mark] : std::initializer_list<std::pair<bool, Mark>>{
           {tally.has_partial_block, Mark::partial_blocks},

           {point.locations.has_value() && tally.saturated && std::cmp_less(tally.cus.size(), cus),
            Mark::idle_cus},
           {std::ranges::min(tally.waves_by_stream) == 0, Mark::absent_streams},
           {!point.locations, Mark::no_locations}}) {
    if (applies) {
      point.marks.push_back(mark);
    }
  }
  point.waves_by_stream = std::move(tally.waves_by_stream);
  point.records = std::move(tally.records);
}

void CensusTaker::measure(Point &point) {
  const std::optional<int> grid = fixed_grid(m_settings, point.request);
  std::optional<Tally> best;
  std::vector<int> counts;
  for (int repeat = 0; repeat < m_settings.repeats; ++repeat) {
    Attempt attempt = first_attempt(point.request, window_polls(point.request.streams));
    attempt.launch.grid = grid.value_or(attempt.launch.grid);
    attempt.launch.wants_every_detail = m_settings.keep_records;
    attempt.grid_is_fixed = grid.has_value();
    for (Tally &tally : count_and_confirm(attempt)) {
      if (!is_disturbed(tally)) {
        counts.push_back(tally.waves);
      }
      if (!best || std::pair{!is_disturbed(tally), tally.waves} >
                       std::pair{!is_disturbed(*best), best->waves}) {
        best = std::move(tally);
      }
    }
  }
  if (best) {
    describe(*best, point);
  }
  point.repeat_waves = std::move(counts);
}

} // namespace residency
