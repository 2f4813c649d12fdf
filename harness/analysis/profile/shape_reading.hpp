#pragma once

#include "analysis/profile/gap.hpp"
#include "binary/scanned.hpp"
#include "hardware/architecture.hpp"
#include "import/profile/launch_shape.hpp"

namespace residency::analysis {

/// A kernel that a launch may have been, with the least and the most that it may have taken.
struct ShapeReading {
  binary::Footprint footprint{};
  int dynamic_lds_bytes = 0;
  Kernel lightest{};
  Kernel heaviest{};
  Gaps gaps{};

  /// The likeliest.
  [[nodiscard]] Kernel kernel() const {
    Kernel stated = footprint.allocated;
    stated.lds_bytes += dynamic_lds_bytes;
    return stated;
  }
};

/// From the profile alone, allowing for each profiler's faults.
ShapeReading reading_of(const imports::LaunchShape &shape, int block,
                        const Architecture &architecture);

/// With the kernel's own code.
ShapeReading reading_of(const imports::LaunchShape &shape, int block,
                        const Architecture &architecture, const binary::Footprint &compiled);

} // namespace residency::analysis
