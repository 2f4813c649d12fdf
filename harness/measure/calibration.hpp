#pragma once

#include "measure/census_taker.hpp"

#include <map>

namespace residency::measure {

/// Finds the quiet window for each number of streams: twice the shortest that counts as many waves
/// as a very long one.
class Calibration {
public:
  /// A fixed window is used as it is.
  Calibration(CensusTaker &census, std::optional<int> fixed_window_polls)
      : m_census(&census), m_fixed_window_polls(fixed_window_polls) {}

  /// Calibrates on first use. Throws PointRefused if no window is known to be long enough.
  int window_polls(int streams);

  /// The same for a second kernel. It also throws if that cannot start while the first runs.
  int window_polls_beside();

  /// For a count that has to be right at the first try.
  int patient_window_polls();

private:
  /// A count, and a window that is long enough for it.
  struct Reference {
    int window_polls;
    int waves;
  };

  int calibrated(int streams);
  [[nodiscard]] Attempt plainest_pair(int window_polls) const;
  bool second_kernel_starts();
  int calibrate_two_kernels();
  int calibrate_one_stream();
  int calibrate_several_streams(int streams);
  int undisturbed_waves(Attempt &attempt, int window_polls);
  Reference settled_count(Attempt &attempt, int first_window_polls);
  int window_to_reach(Attempt attempt, Reference reference);

  CensusTaker *m_census;
  std::optional<int> m_fixed_window_polls;

  std::optional<bool> m_second_kernel_starts;
  std::map<int, int> m_window_polls_by_streams;
  std::map<int, std::vector<device::PointRefused>> m_failures_by_streams;
};

} // namespace residency::measure
