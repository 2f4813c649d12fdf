#pragma once

#include "util/names.hpp"

#include <array>
#include <compare>
#include <string_view>

namespace residency::inline hardware {

/// The choices that a kernel has on RDNA.
struct Mode {
  int wave_size = 0; ///< 0 means the target's default.
  bool cu_mode = false;

  [[nodiscard]] constexpr int wave_size_or(int default_size) const {
    return wave_size != 0 ? wave_size : default_size;
  }

  auto operator<=>(const Mode &) const = default;
};

/// CUDA's own value for no preference, since 0 asks for the least shared memory.
constexpr int no_carveout = -1;

/// All that occupancy depends on in a kernel and its launch.
struct Kernel {
  int block = 0; ///< Threads per block.
  int vgprs = 0; ///< Without AGPRs. Registers per thread on NVIDIA.
  int agprs = 0;
  int sgprs = 0; ///< With the extras, as in `.sgpr_count`.
  int lds_bytes = 0;
  Mode mode{};
  int barriers = 0; ///< Named barriers, on NVIDIA.
  int carveout_percent =
      no_carveout; ///< How much of the most shared memory an SM should set aside.

  int scratch_bytes = 0; ///< For each thread. NVIDIA calls it local memory.

  auto operator<=>(const Kernel &) const = default;
};

/// Far above any hardware, and low enough that no sum or product of them overflows.
constexpr int max_block_threads = 1 << 16;
constexpr int max_register_count = 1 << 16;
constexpr int max_lds_bytes = 1 << 28;

/// ptxas raises any lower cap on registers to this.
constexpr int least_nvidia_registers = 24;

/// What can limit occupancy.
enum class Resource { waves, vgprs, sgprs, lds, barriers };

constexpr auto names_of(Resource /*tag*/) {
  return std::to_array<std::string_view>({"waves", "vgprs", "sgprs", "lds", "barriers"});
}

inline constexpr std::array all_resources{Resource::waves, Resource::vgprs, Resource::sgprs,
                                          Resource::lds, Resource::barriers};

} // namespace residency::inline hardware
