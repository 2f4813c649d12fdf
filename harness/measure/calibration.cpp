#include "measure/calibration.hpp"

#include "util/text.hpp"

#include <algorithm>
#include <utility>

// NOLINTBEGIN(misc-no-recursion): several streams start from the window of one.
namespace residency::measure {
namespace {

constexpr int shortest_window_polls = 4;
constexpr int longest_window_polls = Settings::max_window_polls;

/// A GPU that is busy for a moment gets another chance, and one that stays so costs no more time.
constexpr std::size_t most_failures = 3;

/// Their window is kept in the place of a number of streams.
constexpr int two_kernels = 0;

} // namespace

int Calibration::window_polls(int streams) {
  return m_fixed_window_polls ? *m_fixed_window_polls : calibrated(streams);
}

int Calibration::window_polls_beside() {
  if (!m_second_kernel_starts) {
    m_second_kernel_starts = second_kernel_starts();
  }
  if (!*m_second_kernel_starts) {
    throw device::PointRefused(Status::unavailable,
                               "the two streams share a hardware queue: a second kernel does not "
                               "start until the first has ended");
  }
  return window_polls(two_kernels);
}

int Calibration::calibrated(int streams) {
  if (const auto known = m_window_polls_by_streams.find(streams);
      known != m_window_polls_by_streams.end()) {
    return known->second;
  }
  if (streams != 1) {
    window_polls(1); // Its failure is its own to count.
  }
  std::vector<device::PointRefused> &failures = m_failures_by_streams[streams];
  if (failures.size() < most_failures) {
    try {
      int window = 0;
      if (streams == two_kernels) {
        window = calibrate_two_kernels();
      } else {
        window = streams == 1 ? calibrate_one_stream() : calibrate_several_streams(streams);
      }
      m_window_polls_by_streams[streams] = window;
      return window;
    } catch (const device::PointRefused &failure) {
      failures.emplace_back(failure.status,
                            text("the window could not be calibrated: {}", failure.what()));
    }
  }
  throw device::PointRefused(failures.back());
}

int Calibration::patient_window_polls() {
  return m_fixed_window_polls.value_or(std::max(long_window_polls, window_polls(1)));
}

int Calibration::calibrate_one_stream() {
  Attempt attempt = m_census->plainest_attempt(1, longest_window_polls);
  const std::optional<int> surveyed = m_census->survey().waves_in_longest_window;
  const bool is_first_try = m_failures_by_streams[1].empty();
  const int waves =
      surveyed && is_first_try ? *surveyed : undisturbed_waves(attempt, longest_window_polls);
  return window_to_reach(attempt, {longest_window_polls, waves});
}

int Calibration::calibrate_several_streams(int streams) {
  const int patient_window = patient_window_polls();
  Attempt filling = m_census->plainest_attempt(streams, patient_window);
  const Reference full = settled_count(filling, patient_window);
  const int window_to_fill = window_to_reach(filling, full);

  // A stream can start late and unseen while the others are still filling the device.
  Attempt starting{{filling.launch.request, 1}, patient_window, /*grid_is_fixed=*/true};
  const Reference started = settled_count(starting, patient_window);
  return std::max(window_to_fill, window_to_reach(starting, started));
}

/// One wave holds its place, so that nearly all of the device is left for the second kernel.
Attempt Calibration::plainest_pair(int window_polls) const {
  Request request = m_census->plainest_attempt(1, window_polls).launch.request;
  request.beside = {request.kernel};
  return m_census->attempt_beside(request, 1, window_polls);
}

bool Calibration::second_kernel_starts() {
  Attempt attempt = plainest_pair(patient_window_polls());
  attempt.launch.grid = 1;
  attempt.grid_is_fixed = true;
  return undisturbed_waves(attempt, attempt.window_polls) > 1 ||
         undisturbed_waves(attempt, longest_window_polls) > 1;
}

int Calibration::calibrate_two_kernels() {
  Attempt attempt = plainest_pair(patient_window_polls());
  const Reference full = settled_count(attempt, attempt.window_polls);
  return std::max(window_polls(1), window_to_reach(attempt, full));
}

int Calibration::undisturbed_waves(Attempt &attempt, int window_polls) {
  attempt.window_polls = window_polls;
  const Tally tally = m_census->count(attempt);
  m_census->require_undisturbed(tally);
  return tally.waves;
}

/// Doubles the window for as long as that counts more.
Calibration::Reference Calibration::settled_count(Attempt &attempt, int first_window_polls) {
  Reference reference{first_window_polls, undisturbed_waves(attempt, first_window_polls)};
  while (reference.window_polls < longest_window_polls) {
    const int longer_window = 2 * reference.window_polls;
    const int waves = undisturbed_waves(attempt, longer_window);
    if (waves <= reference.waves) {
      break;
    }
    reference = {longer_window, waves};
  }
  return reference;
}

int Calibration::window_to_reach(Attempt attempt, Reference reference) {
  const auto reaches = [&](int window_polls) {
    attempt.window_polls = window_polls;
    const Tally tally = m_census->count(attempt);
    if (tally.timed_out) {
      m_census->require_undisturbed(tally);
    }
    return !m_census->is_disturbed(tally) && tally.waves >= reference.waves;
  };
  const auto reaches_twice = [&](int window_polls) {
    const bool reached_once = reaches(window_polls);
    return reached_once && reaches(window_polls);
  };
  int window = shortest_window_polls;
  while (window < reference.window_polls && !reaches_twice(window)) {
    window *= 2;
  }
  if (window == longest_window_polls) {
    throw device::PointRefused(
        Status::timeout,
        text("only the longest window, of {} polls, counted {} waves, and there may "
             "be more: the GPU is busy or very slow",
             window, reference.waves));
  }
  return 2 * window;
}

} // namespace residency::measure
// NOLINTEND(misc-no-recursion)
