#pragma once

#include <array>
#include <compare>
#include <optional>

namespace residency::imports {

/// What a profiler's figure for LDS covers.
enum class LdsPart {
  whole,
  whole_rounded,  ///< Rounded up to `printed_lds_granule`, as is the next.
  static_rounded, ///< Without what the launch adds.
  dynamic,        ///< Only what the launch adds.
};
constexpr int printed_lds_granule = 512;

/// Some profilers count VGPRs in fours on targets whose descriptors count them in eights.
enum class Halving { none, possible, certain };

/// A launch as a profile gives it. Registers are the descriptor's, and so already rounded.
struct LaunchShape {
  std::optional<int> block{};
  std::optional<long long> grid_blocks{};
  std::optional<int> vgprs{};
  std::optional<int> accumulators{}; ///< On gfx908 they only repeat the VGPRs.
  std::optional<int> sgprs{};
  std::optional<int> wave_size{};
  std::optional<int> lds_bytes{};
  LdsPart lds_part = LdsPart::whole;
  Halving halving = Halving::none;
  int scratch_bytes = 0;

  auto operator<=>(const LaunchShape &) const = default;
};

using Sides = std::array<long long, 3>;
enum class GridUnit { blocks, threads };

/// Sets the block and the grid. Returns false if no GPU could launch them.
[[nodiscard]] bool set_extent(LaunchShape &shape, const Sides &block, const Sides &grid,
                              GridUnit unit);

} // namespace residency::imports
