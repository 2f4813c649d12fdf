#pragma once

#include "hardware/architecture.hpp"

#include <optional>

namespace residency::inline hardware {

/// How AMD's runtime gives a queue its scratch memory. This is from ROCr's source
/// (HandleInsufficientScratch and AcquireQueueMainScratch), and has not been measured.
struct ScratchLimits {
  /// The driver's max_slots_scratch_cu, wherever it has been seen. A WGP is two CUs here.
  static constexpr int waves_per_cu = 32;

  /// When it cuts the waves, the runtime sizes each as a default wave, in steps of this.
  static constexpr int cut_granule_bytes = 1024;

  int wave_granule_bytes = 0;
  long long most_wave_bytes = 0;
  long long pool_bytes_per_die = 0;
};

/// Nothing for a target that is not AMD's.
inline std::optional<ScratchLimits> scratch_limits_of(const std::string &target) {
  constexpr long long gibibyte = 1LL << 30;
  const int major = Isa::parse(target.c_str()).major;
  if (major == 0) {
    return std::nullopt;
  }
  return ScratchLimits{.wave_granule_bytes = major >= 11 ? 256 : 1024,
                       .most_wave_bytes = major >= 12 ? 67'106'816 : 8'387'584,
                       .pool_bytes_per_die = (major >= 12 ? 8 : 4) * gibibyte};
}

} // namespace residency::inline hardware
