#pragma once

#include "cli/beside_choice.hpp"
#include "device/device.hpp"

namespace residency::cli {

/// The options of `measure` that say which points to measure.
class MeasurePlan {
public:
  void declare(Command &command);

  /// Refuses now what would be refused on any device.
  void check() const;

  /// Throws InputError if the device lacks what is asked for.
  [[nodiscard]] std::vector<Request> requests_for(const device::DeviceInfo &device) const;

  /// Empty unless the points are exactly a suite's.
  [[nodiscard]] std::string suite_name() const;
  [[nodiscard]] const std::string &like_file() const { return m_kernels.like_file; }
  [[nodiscard]] const std::string &second_like_file() const { return m_beside.kernels().like_file; }

private:
  [[nodiscard]] std::string base_suite() const;
  [[nodiscard]] Probe probe() const;
  [[nodiscard]] std::vector<Request> suite_requests(const device::DeviceInfo &device,
                                                    const Request &base) const;

  /// The mode as the device spells it. Throws InputError if it lacks that, or a swept resource.
  [[nodiscard]] Mode possible_mode(const device::DeviceInfo &device,
                                   const measure::Sweep &sweep) const;

  std::string m_suite;
  std::string m_probe = "census";
  KernelChoice m_kernels;
  BesideChoice m_beside;
  Request m_modes; ///< Holds the value of each mode axis.
};

} // namespace residency::cli
