#pragma once

#include "analysis/prediction.hpp"
#include "analysis/profile/compiled_kernels.hpp"
#include "analysis/profile/gap.hpp"

namespace residency::analysis {

struct CountBounds {
  int least = 0;
  int most = 0;

  [[nodiscard]] bool is_exact() const { return least == most; }
};

/// What a device could hold of one kernel, launched in one way, whatever its grid.
struct Ceiling {
  std::optional<Prediction> prediction{}; ///< Of the likeliest reading, if there is any.
  CountBounds blocks_per_cu{};            ///< Over every reading, as are the other bounds.
  double most_waves_per_simd = 0;
  std::optional<int> device_blocks{}; ///< Absent if the size of the device is not known.
  CountBounds device_block_bounds{};
  bool is_from_binary = false;
  Gaps gaps{};
  std::vector<std::string> notes{};

  /// Without them, the prediction says next to nothing about what limits the kernel.
  [[nodiscard]] bool lacks_registers() const { return gaps.contains(Gap::registers); }

  /// The grid that would fill the device. Without registers, the least that could.
  [[nodiscard]] int blocks_to_aim_for() const {
    return lacks_registers() ? device_block_bounds.least : device_blocks.value_or(0);
  }
};

/// `compiled` is absent if the user gave no binaries.
Ceiling ceiling_of(const imports::LaunchShape &shape, const Chip &chip,
                   const std::optional<CompiledKernels::Match> &compiled);

} // namespace residency::analysis
