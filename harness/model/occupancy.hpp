#pragma once

#include "hardware/architecture.hpp"

#include <array>
#include <limits>
#include <string>
#include <vector>

namespace residency {

constexpr int unlimited = std::numeric_limits<int>::max();

/// What hardware sets aside, after rounding.
struct Allocation {
  int vgprs = 0;     ///< Per wave, with the AGPRs that share or mirror the file.
  int sgprs = 0;     ///< Per wave, with the trap handler's.
  int lds_bytes = 0; ///< Per block.
};

/// Why a kernel cannot launch.
enum class Obstacle { none, block_too_large, lds_too_large, block_does_not_fit };

struct Occupancy {
  Obstacle obstacle = Obstacle::none;
  int waves_per_block = 0;
  int simds_per_cu = 0;
  int blocks_per_cu = 0;
  int blocks_per_cu_min = 0;       ///< The low end of the placement range.
  int register_waves_per_simd = 0; ///< What slots and registers allow, before whole blocks.
  Allocation allocation;
  std::array<int, all_resources.size()> bounds{}; ///< Blocks per CU that each resource allows.

  [[nodiscard]] bool launchable() const { return obstacle == Obstacle::none; }
  [[nodiscard]] int waves_per_cu() const { return blocks_per_cu * waves_per_block; }
  [[nodiscard]] double waves_per_simd() const {
    return static_cast<double>(waves_per_cu()) / simds_per_cu;
  }
  [[nodiscard]] int bound(Resource resource) const {
    return bounds.at(static_cast<std::size_t>(resource));
  }

  /// Every resource that ties for the lowest bound.
  [[nodiscard]] std::vector<Resource> limiters() const;
};

std::vector<std::string_view> limiter_names(const Occupancy &occupancy);

Allocation allocate(const Architecture &architecture, const Kernel &kernel);

/// The occupancy arithmetic alone. `architecture` must already be in the kernel's mode.
Occupancy fit(const Architecture &architecture, const Kernel &kernel);

/// Throws InputError if no compiler could produce such a kernel for the target.
void require_possible(const Architecture &architecture, const Kernel &kernel);

/// The model's answer, for a record in its default mode. Throws InputError for an impossible
/// kernel.
Occupancy predict(const Architecture &architecture, const Kernel &kernel);

/// The reason, as a sentence. `architecture` must be in the kernel's mode, here and below.
std::string why_unlaunchable(const Architecture &architecture, const Kernel &kernel);

/// The notes of the uncertain constants that would change this answer.
std::vector<std::string> doubts_about(const Architecture &architecture, const Kernel &kernel);

/// Blocks on a whole device.
struct DeviceOccupancy {
  int blocks = 0;
  int blocks_min = 0;
  bool queue_limited = false;
};

/// With an unknown number of engines, the queue limit is left out.
DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, Mode mode, int streams);

} // namespace residency
