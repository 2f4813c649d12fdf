#pragma once

#include "hardware/architecture.hpp"
#include "hardware/axes.hpp"
#include "model/arithmetic.hpp"
#include "util/rounding.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace residency::inline model {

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
  bool is_short_of_named_barriers = false; ///< They, and not the cap on blocks, set that bound.
  /// The blocks per CU that each resource allows. Absent for one that sets no limit.
  std::array<std::optional<int>, all_resources.size()> bounds{};

  [[nodiscard]] bool launchable() const { return obstacle == Obstacle::none; }
  [[nodiscard]] int waves_per_cu() const { return blocks_per_cu * waves_per_block; }
  [[nodiscard]] double waves_per_simd() const {
    return static_cast<double>(waves_per_cu()) / simds_per_cu;
  }
  [[nodiscard]] std::optional<int> bound(Resource resource) const {
    return bounds.at(static_cast<std::size_t>(resource));
  }

  [[nodiscard]] bool allows(Resource resource, int blocks) const {
    return bound(resource).value_or(blocks) >= blocks;
  }

  [[nodiscard]] bool is_limited_by(Resource resource) const {
    return bound(resource) == blocks_per_cu;
  }

  /// Every resource that ties for the lowest bound.
  [[nodiscard]] std::vector<Resource> limiters() const;
};

/// For people. On NVIDIA, the bound that files call "barriers" is the cap on blocks or named
/// barriers.
std::string_view resource_name(Resource resource, const Occupancy &occupancy, Vendor vendor);

/// As files name them, unless a vendor is given.
std::vector<std::string_view> limiter_names(const Occupancy &occupancy,
                                            Vendor vendor = Vendor::amd);

/// The fewest blocks that the placement of their waves can leave on a CU.
int placement_floor(const Architecture &architecture, const Occupancy &occupancy);

Allocation allocate(const Architecture &architecture, const Kernel &kernel);

/// The occupancy arithmetic alone. `architecture` must already be in the kernel's mode.
Occupancy occupancy_of(const Architecture &architecture, const Kernel &kernel);

/// The same, with the record's limits at hand. It is inline so that a caller pays only for the
/// figures that it reads.
[[gnu::always_inline]] inline Occupancy occupancy_of(const Architecture &architecture,
                                                     const UnitLimits &unit, const Kernel &kernel) {
  const int pool_bytes = lds_pool_bytes(unit, architecture.smaller_carveouts, kernel);
  const Figures figures = figures_of<ScalarOperations>(unit, kernel, pool_bytes);
  const auto if_limited = [](int bound) {
    return bound == unlimited ? std::nullopt : std::optional{bound};
  };
  Obstacle obstacle = Obstacle::none;
  if (kernel.block > unit.threads_per_block) {
    obstacle = Obstacle::block_too_large;
  } else if (figures.by_lds == 0) {
    obstacle = Obstacle::lds_too_large;
  } else if (figures.blocks_per_cu == 0) {
    obstacle = Obstacle::block_does_not_fit;
  }
  return {.obstacle = obstacle,
          .waves_per_block = figures.waves_per_block,
          .simds_per_cu = unit.simds,
          .blocks_per_cu = figures.blocks_per_cu,
          .blocks_per_cu_min = figures.blocks_per_cu_min,
          .register_waves_per_simd = figures.register_waves_per_simd,
          .allocation = figures.allocation,
          .is_short_of_named_barriers = figures.by_barriers != figures.by_block_cap,
          .bounds = {figures.by_slots, if_limited(figures.by_vgprs), if_limited(figures.by_sgprs),
                     if_limited(figures.by_lds), if_limited(figures.by_barriers)}};
}

/// Throws InputError if no compiler could produce such a kernel for the target. Each check is a
/// range on one axis, which estimate_batch relies on.
void require_possible(const Architecture &architecture, const Kernel &kernel);

/// The model's answer, for a record in its default mode. Throws InputError for an impossible
/// kernel.
Occupancy predict(const Architecture &architecture, const Kernel &kernel);

/// The reason, as a sentence. `architecture` must be in the kernel's mode, here and below.
std::string why_unlaunchable(const Architecture &architecture, const Kernel &kernel);

/// The notes of the uncertain constants that would change this answer.
std::vector<std::string> doubts_about(const Architecture &architecture, const Kernel &kernel);

/// The note for a setting that changes an answer.
std::string doubt_about(const Axis &setting);

} // namespace residency::inline model
