#pragma once

#include "measure/fit_guard.hpp"

#include <optional>

namespace residency::measure {

/// What becomes of each wave's own record.
enum class WaveRecords { dropped, kept };

/// Measures points on one device, with either probe. It knows nothing of the model.
class Measurer {
public:
  /// Surveys the device. Everything here throws DeviceError if the device fails.
  explicit Measurer(device::Device &device, Settings settings = {});
  Measurer(const Measurer &) = delete;
  Measurer &operator=(const Measurer &) = delete;

  /// Does now all that would otherwise delay the first of these points.
  void prepare(std::span<const Request> requests);

  /// A point that cannot be measured comes back with the reason.
  Point measure(const Request &request);
  Point measure(const Request &request, WaveRecords records);

  /// The request with the register counts that its probe really has, if there is such a probe.
  std::optional<Request> resolved(const Request &request);

  /// Nothing if it could not be calibrated.
  std::optional<int> window_polls(int streams);

  /// With the topology that the survey found.
  [[nodiscard]] const DeviceIdentity &identity() const { return m_census.survey().identity; }
  [[nodiscard]] const device::DeviceInfo &info() const { return m_device->info(); }
  [[nodiscard]] const Settings &settings() const { return m_settings; }
  [[nodiscard]] long census_launches() const { return m_census.launches(); }

private:
  void require_launchable(const Kernel &kernel);
  Request resolve(const Request &request);
  CensusCount take_census(const Request &request, std::optional<int> expected_blocks_per_cu,
                          WaveRecords records);
  CensusCount take_census_of_two(const Request &request, WaveRecords records);
  int blocks_that_fit_alone(const Kernel &kernel);
  CensusCount count_repeatedly(Attempt attempt, WaveRecords records);
  [[nodiscard]] CensusCount describe(Tally tally, Mode mode) const;
  CounterPeak run_counter(const Request &request);
  void note_repeats(std::vector<int> repeat_waves, Totals &totals) const;

  device::Device *m_device;
  Settings m_settings;
  CensusTaker m_census;
  Calibration m_calibration;
  FitGuard m_guard;
  std::map<Kernel, int> m_blocks_alone_by_kernel;
};

} // namespace residency::measure
