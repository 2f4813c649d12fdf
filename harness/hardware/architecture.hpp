#pragma once

#include "hardware/kernel.hpp"
#include "hardware/vendor.hpp"
#include "kernels/isa.hpp"

#include <string>
#include <vector>

namespace residency {

/// What a block must fit in. Every "cu" in a name means this unit.
enum class Unit { cu, wgp, sm };

constexpr auto names_of(Unit /*tag*/) {
  return std::to_array<std::string_view>({"CU", "WGP", "SM"});
}

constexpr auto names_of(AgprFile /*tag*/) {
  return std::to_array<std::string_view>({"none", "separate", "unified"});
}

struct Architecture;

/// A constant on which the sources conflict, or that nobody has measured.
struct Doubt {
  int Architecture::*constant = nullptr; ///< Null if the whole record is provisional.
  int alternative = 0;
  std::string note;

  bool operator==(const Doubt &) const = default;
};

/// What one unit can hold. A file size or limit of 0 does not apply.
struct Architecture {
  std::string target{};
  Vendor vendor = Vendor::amd;
  Unit unit = Unit::cu;
  bool has_modes = false; ///< Whether kernels may choose wave64 and CU mode instead.

  int wave_size = 64;
  int simds_per_cu = 4;
  int waves_per_simd = 0;
  int threads_per_block = 1024;

  int vgprs_per_simd = 0;
  int vgpr_granule = 1;
  int vgprs_per_wave = 256;
  AgprFile agpr_file = AgprFile::none;

  int sgprs_per_simd = 0;
  int sgpr_granule = 1;
  int sgpr_reserve = 0; ///< Added to each wave after rounding, for the trap handler.
  int sgprs_per_wave = 0;
  int forced_sgprs = 0;

  int lds_per_cu = 0;
  int lds_per_block = 0;
  int lds_granule = 1;
  int lds_reserve = 0; ///< Added to each block before rounding, for NVIDIA's driver.

  int barriers_per_cu = 0;
  bool every_block_takes_a_barrier = false; ///< On AMD, one-wave blocks take none.

  int waves_per_engine_per_queue = 0;

  std::vector<Doubt> doubts{};

  bool operator==(const Architecture &) const = default;
};

/// The record as a kernel in `mode` sees it. Throws InputError if the target has no such mode.
Architecture in_mode(Architecture architecture, Mode mode);

constexpr int max_chip_cus = 4096;

/// A whole device.
struct Chip {
  std::string name;
  Architecture architecture;
  int cus = 0;     ///< In the default mode's unit. 0 if this stands for a bare target.
  int engines = 0; ///< Over all dies. 0 if unknown.
  int dies = 1;
  int hardware_queues = 4;           ///< HIP's default for GPU_MAX_HW_QUEUES.
  std::vector<int> cus_per_engine{}; ///< Empty if they are as even as can be.
};

/// The CUs in each engine, die by die. A chip with unknown engines counts as one.
std::vector<int> engine_sizes(const Chip &chip);

} // namespace residency
