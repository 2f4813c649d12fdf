#pragma once

#include "hardware/kernel.hpp"
#include "hardware/vendor.hpp"
#include "kernels/isa.hpp"

#include <optional>
#include <string>
#include <vector>

namespace residency::inline hardware {

/// What a block must fit in. Every "cu" in a name means this unit.
enum class Unit { cu, wgp, sm };

constexpr auto names_of(Unit /*tag*/) {
  return std::to_array<std::string_view>({"CU", "WGP", "SM"});
}

/// As drivers and profilers count them, a WGP is two CUs.
constexpr int physical_cus_in(Unit unit) { return unit == Unit::wgp ? 2 : 1; }

constexpr auto names_of(AgprFile /*tag*/) {
  return std::to_array<std::string_view>({"none", "separate", "unified"});
}

/// The constants of a record, by their keys in the architecture file.
enum class Constant {
  wave_size,
  simds_per_cu,
  waves_per_simd,
  threads_per_block,
  vgprs_per_simd,
  vgpr_granule,
  vgprs_per_wave,
  sgprs_per_simd,
  sgpr_granule,
  sgpr_reserve,
  sgprs_per_wave,
  lds_per_cu,
  lds_per_block,
  lds_granule,
  lds_reserve,
  barriers_per_cu,
  waves_per_engine_per_queue,
  agpr_file,
  every_block_takes_a_barrier,
  hardware_queues, ///< Of a whole device.
};
constexpr auto names_of(Constant /*tag*/) {
  return std::to_array<std::string_view>({"wave_size",
                                          "simds_per_cu",
                                          "waves_per_simd",
                                          "threads_per_block",
                                          "vgprs_per_simd",
                                          "vgpr_granule",
                                          "vgprs_per_wave",
                                          "sgprs_per_simd",
                                          "sgpr_granule",
                                          "sgpr_reserve",
                                          "sgprs_per_wave",
                                          "lds_per_cu",
                                          "lds_per_block",
                                          "lds_granule",
                                          "lds_reserve",
                                          "barriers_per_cu",
                                          "waves_per_engine_per_queue",
                                          "agpr_file",
                                          "every_block_takes_a_barrier",
                                          "hardware_queues"});
}

/// A constant on which the sources conflict, or that nobody has measured.
struct Doubt {
  std::optional<Constant> constant{}; ///< Absent if the whole record is provisional.
  int alternative = 0;
  std::string note;

  bool operator==(const Doubt &) const = default;
};

/// What becomes of a unit's slots when a block's waves do not spread equally over its SIMDs.
enum class Placement {
  pooled, ///< None is lost.
  varies, ///< Some may be.
  fixed,  ///< Every block starts on the same SIMD, which fills first.
};
constexpr auto names_of(Placement /*tag*/) {
  return std::to_array<std::string_view>({"pooled", "varies", "fixed"});
}

/// What one unit can hold. A limit that does not apply is absent.
struct Architecture {
  std::string target{};
  Vendor vendor = Vendor::amd;
  Unit unit = Unit::cu;
  bool has_modes = false; ///< Whether kernels may choose wave64 and CU mode instead.

  int wave_size = 64;
  int simds_per_cu = 4;
  int waves_per_simd = 0;
  int threads_per_block = 1024;

  std::optional<int> vgprs_per_simd{};
  int vgpr_granule = 1;
  int vgprs_per_wave = 256;
  AgprFile agpr_file = AgprFile::none;

  std::optional<int> sgprs_per_simd{};
  int sgpr_granule = 1;
  int sgpr_reserve = 0; ///< Added to each wave after rounding, for the trap handler.
  int sgprs_per_wave = 0;
  int forced_sgprs = 0; ///< The fewest that a wave takes.

  std::optional<int> lds_per_cu{};
  std::optional<int> lds_per_block{};
  int lds_granule = 1;
  int lds_reserve = 0; ///< Added to each block before rounding, for NVIDIA's driver.

  std::vector<int>
      smaller_carveouts{}; ///< The other sizes of an NVIDIA SM's pool, in rising bytes.

  std::optional<int> barriers_per_cu{};
  bool every_block_takes_a_barrier = false; ///< On AMD, one-wave blocks take none.

  std::optional<int> named_barriers_per_cu{}; ///< NVIDIA's, of which a block may take several.

  std::optional<int> waves_per_engine_per_queue{};

  std::optional<Placement> placement{}; ///< Absent unless it has been measured.
  std::vector<Doubt> doubts{};

  /// The most that one block can ask for, by either limit.
  [[nodiscard]] std::optional<int> most_lds_bytes() const {
    return lds_per_block ? lds_per_block : lds_per_cu;
  }

  bool operator==(const Architecture &) const = default;
};

/// What wave64 leaves of the VGPRs, and CU mode of a WGP.
constexpr int halved(int amount) { return (amount + 1) / 2; }

/// The record as a kernel in `mode` sees it. Throws InputError if the target has no such mode.
Architecture in_mode(Architecture architecture, Mode mode);

constexpr int max_chip_cus = 4096;

/// How many turns each engine has in one round.
enum class Turns {
  equal,
  weighted, ///< One for each of its CUs.
};
constexpr auto names_of(Turns /*tag*/) {
  return std::to_array<std::string_view>({"equal", "weighted"});
}

/// How each die deals blocks to its engines. What is not known is absent.
struct Dealing {
  std::optional<bool> full_engine_stalls{}; ///< The die waits for the engine whose turn it is.
  std::optional<Turns> turns{};
  std::optional<int> threads_per_turn{}; ///< An engine keeps its turn until it has this many.

  bool operator==(const Dealing &) const = default;
};

/// A whole device.
struct Chip {
  std::string name;
  Architecture architecture;
  int cus = 0;                  ///< In the default mode's unit. 0 if this stands for a bare target.
  std::optional<int> engines{}; ///< Over all dies.
  int dies = 1;
  int hardware_queues = 4;           ///< HIP's default for GPU_MAX_HW_QUEUES.
  std::vector<int> cus_per_engine{}; ///< Empty if they are as even as can be.
  Dealing dealing{};
};

/// The CUs in each engine, die by die. A chip with unknown engines counts as one.
std::vector<int> engine_sizes(const Chip &chip);

} // namespace residency::inline hardware
