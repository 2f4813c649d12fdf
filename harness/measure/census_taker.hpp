#pragma once

#include "measure/tally.hpp"

namespace residency::measure {

/// About a millisecond on a GPU, far longer than any pause in an undisturbed dispatch.
constexpr int long_window_polls = 1024;

/// What the first census shows of a device.
struct Survey {
  DeviceIdentity identity;        ///< With the topology, and the CUs that really ran waves.
  std::string why_no_locations{}; ///< Empty if the ID registers are credible.
  int simds_per_cu = 1;
  std::optional<int> waves_in_longest_window{}; ///< Of the plainest probe, on one stream.
};

/// A launch, as the checks lengthen and enlarge it.
struct Attempt {
  device::Launch launch;
  int window_polls = 0;
  bool grid_is_fixed = false;
};

/// A census cannot count too many. This launches it until it has not counted too few either.
/// Everything here throws PointRefused if the launch is refused.
class CensusTaker {
public:
  /// A window that the user has fixed is only ever doubled, since a long one may take minutes.
  CensusTaker(device::Device &device, bool window_is_fixed);

  /// With a grid that is likely to be more than fits. `expected_blocks_per_cu` sizes it, and no
  /// more: a grid that turns out to fit is enlarged.
  [[nodiscard]] Attempt attempt_for(const Request &request, int window_polls,
                                    std::optional<int> expected_blocks_per_cu = {}) const;

  /// The same for the second of two kernels.
  [[nodiscard]] Attempt attempt_beside(const Request &request, int first_grid, int window_polls,
                                       std::optional<int> expected_blocks_per_cu = {}) const;

  /// One-wave blocks with the fewest registers, which take longest to fill a device.
  [[nodiscard]] Attempt plainest_attempt(int streams, int window_polls) const;

  /// Launches until the grid overflows the device, every block is whole and no wave was disturbed,
  /// or until that is hopeless. `attempt` keeps the grid and window that it took.
  Tally count(Attempt &attempt);

  /// Counts, and launches again with longer windows until the highest count has been repeated.
  /// Returns every count that stands, the highest first. That is one unless they vary.
  std::vector<Tally> count_and_confirm(Attempt attempt);

  [[nodiscard]] bool is_disturbed(const Tally &tally) const;

  /// Throws PointRefused, with the status and the reason.
  void require_undisturbed(const Tally &tally) const;

  [[nodiscard]] const Survey &survey() const { return m_survey; }
  void set_survey(Survey survey);

  [[nodiscard]] device::Device &device() const { return *m_device; }
  [[nodiscard]] long launches() const { return m_launches; }

private:
  int launch(const Attempt &attempt);
  Tally tally_of_last(const device::Launch &launch);
  Tally count_from_last(Attempt &attempt);
  [[nodiscard]] bool is_even(const Tally &tally, Mode mode) const;
  [[nodiscard]] bool leaves_room(const Tally &tally, Mode mode) const;

  device::Device *m_device;
  bool m_window_is_fixed;
  Survey m_survey;
  int m_cus_if_dies_were_equal = m_survey.identity.cus;
  Tallier m_tallier;
  Tallier m_cu_mode_tallier;
  int m_wary_counts_left = 0; ///< A count was cut short lately, so these need another repeat.
  long m_launches = 0;
};

} // namespace residency::measure
