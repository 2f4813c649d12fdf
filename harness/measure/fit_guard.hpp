#pragma once

#include "measure/calibration.hpp"

#include <map>

namespace residency::measure {

/// AMD's runtime queues a block that no CU can hold, and the queue then faults or hangs. So a block
/// is launched only once some CU is known to have held that many one-wave blocks with its
/// registers.
class FitGuard {
public:
  FitGuard(CensusTaker &census, Calibration &calibration)
      : m_census(&census), m_calibration(&calibration) {}

  /// Throws PointRefused unless a block of this resolved kernel is known to fit.
  void require_fit(const Kernel &kernel);

private:
  struct Capacity {
    int waves_per_cu = 1;     ///< Some CU held at least this many.
    bool is_the_most = false; ///< Locations show that none held more.
    bool was_patient = false;
  };

  Capacity count_capacity(const Kernel &one_wave, int window_polls);

  CensusTaker *m_census;
  Calibration *m_calibration;
  std::map<Kernel, Capacity> m_capacity_by_registers;
};

} // namespace residency::measure
