#pragma once

#include "measure/tally.hpp"

#include <map>

namespace residency {

/// A census cannot count too many. This launches it until it has not counted too few either.
class CensusTaker {
public:
  /// Surveys the device.
  CensusTaker(Device &device, Settings settings);

  /// Fills in the counts of a point whose request is resolved. Throws PointRefused.
  void measure(Point &point);

  /// On the fullest CU, whatever grid the settings fix. Throws PointRefused.
  int most_waves_per_cu(const Request &request, bool patiently);

  /// The quiet window, which is calibrated on first use.
  int window_polls(int streams);

  [[nodiscard]] const DeviceIdentity &identity() const { return m_identity; }
  [[nodiscard]] const Settings &settings() const { return m_settings; }
  [[nodiscard]] long launches() const { return m_launches; }

private:
  /// A launch, as the checks lengthen and enlarge it.
  struct Attempt {
    Launch launch;
    int window_polls = 0;
    bool grid_is_fixed = false;
  };

  Attempt first_attempt(const Request &request, int window_polls);
  Attempt plainest_attempt(int streams, int window_polls);
  Tally count_once(const Attempt &attempt);
  Tally count_until_sound(Attempt &attempt);
  std::vector<Tally> count_and_confirm(Attempt attempt);
  void survey();
  int calibrate(Attempt attempt);
  void require_undisturbed(const Tally &tally) const;
  void describe(Tally &tally, Point &point) const;
  [[nodiscard]] bool is_disturbed(const Tally &tally) const;
  [[nodiscard]] bool is_uneven(const Tally &tally, Mode mode) const;

  Device *m_device;
  Settings m_settings;
  DeviceIdentity m_identity;
  Tallier m_tallier;
  Tallier m_cu_mode_tallier;
  std::string m_why_no_locations;
  int m_simds_per_cu = 1;
  std::map<int, int> m_window_polls_by_streams;
  long m_points = 0;
  long m_launches = 0;
};

} // namespace residency
