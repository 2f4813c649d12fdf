#pragma once

#include "measure/tally.hpp"

#include <map>
#include <optional>

namespace residency {

/// Measures points on one device. A census cannot count too many, and this checks that it did not
/// count too few. It knows nothing of the model.
class Measurer {
public:
  /// Surveys the device. Everything here throws DeviceError if the device fails.
  explicit Measurer(Device &device, Settings settings = {});

  /// Does now all that would otherwise delay the first of these points.
  void prepare(std::span<const Request> requests);

  /// A point that cannot be measured comes back with the reason.
  Point measure(const Request &request);

  /// The request with the register counts that its probe really has, if there is such a probe.
  std::optional<Request> resolved(const Request &request);

  /// With the topology that the survey found.
  [[nodiscard]] const DeviceIdentity &identity() const { return m_identity; }
  [[nodiscard]] const DeviceInfo &info() const { return m_device->info(); }
  [[nodiscard]] const Settings &settings() const { return m_settings; }
  [[nodiscard]] long launches() const { return m_launches; }

  /// The calibrated quiet window.
  int window_polls(int streams);

private:
  /// A launch, as the checks lengthen and enlarge it.
  struct Attempt {
    Launch launch;
    int window_polls = 0;
    bool grid_is_fixed = false;
  };

  struct SeenCapacity {
    int waves_per_cu = 0;
    int tries = 0;
  };

  Attempt first_attempt(const Request &request, int window_polls);
  Attempt plainest_attempt(int streams, int window_polls);
  Tally count_once(const Attempt &attempt);
  Tally count_until_sound(Attempt &attempt);
  std::vector<Tally> count_and_confirm(Attempt attempt);
  void survey();
  int calibrate(int streams);
  void require_fit(const Request &request);
  void require_undisturbed(const Tally &tally) const;
  void measure_census(Point &point);
  void measure_counter(Point &point);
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
  std::map<Kernel, SeenCapacity> m_capacity_by_registers;
  long m_points = 0;
  long m_launches = 0;
};

} // namespace residency
