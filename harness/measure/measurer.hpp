#pragma once

#include "measure/census_taker.hpp"

#include <map>
#include <optional>

namespace residency {

/// Measures points on one device, with either probe. It knows nothing of the model.
class Measurer {
public:
  /// Surveys the device. Everything here throws DeviceError if the device fails.
  explicit Measurer(Device &device, Settings settings = {})
      : m_device(&device), m_census(device, std::move(settings)) {}

  /// Does now all that would otherwise delay the first of these points.
  void prepare(std::span<const Request> requests);

  /// A point that cannot be measured comes back with the reason.
  Point measure(const Request &request);

  /// The request with the register counts that its probe really has, if there is such a probe.
  std::optional<Request> resolved(const Request &request);

  /// With the topology that the survey found.
  [[nodiscard]] const DeviceIdentity &identity() const { return m_census.identity(); }
  [[nodiscard]] const DeviceInfo &info() const { return m_device->info(); }
  [[nodiscard]] const Settings &settings() const { return m_census.settings(); }
  [[nodiscard]] long census_launches() const { return m_census.launches(); }
  int window_polls(int streams) { return m_census.window_polls(streams); }

private:
  struct SeenCapacity {
    int waves_per_cu = 0;
    int tries = 0;
  };

  void require_fit(const Request &request);
  void measure_counter(Point &point);

  Device *m_device;
  CensusTaker m_census;
  std::map<Kernel, SeenCapacity> m_capacity_by_registers;
};

} // namespace residency
