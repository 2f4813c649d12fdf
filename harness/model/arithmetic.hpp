#pragma once

#include "hardware/architecture.hpp"
#include "model/operations.hpp"

#include <algorithm>

// The occupancy arithmetic, for one kernel and for a vector of them alike. `Ops` is one of the two
// in operations.hpp.
namespace residency::inline model {

/// An Architecture's constants, with nothing optional.
struct UnitLimits {
  explicit UnitLimits(const Architecture &record)
      : wave_size(record.wave_size), simds(record.simds_per_cu),
        waves_per_simd(record.waves_per_simd), threads_per_block(record.threads_per_block),
        vgprs_per_simd(record.vgprs_per_simd.value_or(unlimited)),
        vgpr_granule(record.vgpr_granule), vgprs_per_wave(record.vgprs_per_wave),
        agpr_file(record.agpr_file), sgprs_per_simd(record.sgprs_per_simd.value_or(unlimited)),
        sgpr_granule(record.sgpr_granule), sgpr_reserve(record.sgpr_reserve),
        forced_sgprs(record.forced_sgprs), lds_per_cu(record.lds_per_cu.value_or(unlimited)),
        lds_per_block(record.lds_per_block.value_or(unlimited)), lds_granule(record.lds_granule),
        lds_reserve(record.lds_reserve), barriers(record.barriers_per_cu.value_or(unlimited)),
        named_barriers(record.named_barriers_per_cu.value_or(unlimited)),
        least_waves_for_barrier(record.every_block_takes_a_barrier ? 1 : 2),
        is_placement_measured(record.placement.has_value()),
        // An H100 loses no slots.
        placement(record.placement.value_or(record.vendor == Vendor::nvidia ? Placement::pooled
                                                                            : Placement::varies)) {}

  int wave_size;
  int simds;
  int waves_per_simd;
  int threads_per_block;
  int vgprs_per_simd;
  int vgpr_granule;
  int vgprs_per_wave;
  AgprFile agpr_file;
  int sgprs_per_simd;
  int sgpr_granule;
  int sgpr_reserve;
  int forced_sgprs;
  int lds_per_cu;
  int lds_per_block;
  int lds_granule;
  int lds_reserve;
  int barriers;
  int named_barriers;
  int least_waves_for_barrier;
  bool is_placement_measured;
  Placement placement;
};

/// What hardware sets aside, after rounding.
struct Allocation {
  int vgprs = 0;     ///< Per wave, with the AGPRs that share or mirror the file.
  int sgprs = 0;     ///< Per wave, with the trap handler's.
  int lds_bytes = 0; ///< Per block.
};

/// What the arithmetic finds for one kernel. A bound is in blocks per CU, and may be unlimited.
struct Figures {
  int waves_per_block;
  Allocation allocation;
  int register_waves_per_simd;
  int by_slots;
  int by_vgprs;
  int by_sgprs;
  int by_lds;
  int by_block_cap;
  int by_barriers; ///< The cap on blocks, or named barriers if those allow fewer.
  int blocks_per_cu;
  int blocks_per_cu_min;
};

template <class Ops> constexpr int granules_in(int amount, int granule) {
  return Ops::quotient_by_constant(amount + granule - 1, granule);
}

template <class Ops> constexpr int times_that_fit(int pool, int each) {
  const int limited_each = Ops::choose(pool == unlimited, 0, each);
  return Ops::quotient_if(limited_each != 0, pool, each);
}

template <class Ops = ScalarOperations>
constexpr int allocated_vgprs(AgprFile file, int vgprs, int agprs, int granule) {
  const int asked = std::max(1, vgprs_with_agprs(file, vgprs, agprs));
  return granules_in<Ops>(asked, granule) * granule;
}

template <class Ops = ScalarOperations>
constexpr int allocated_sgprs(int sgprs, int granule, int reserve) {
  return (granules_in<Ops>(std::max(1, sgprs), granule) * granule) + reserve;
}

template <class Ops = ScalarOperations>
constexpr int allocated_lds_bytes(int bytes, int granule, int reserve) {
  return granules_in<Ops>(bytes + reserve, granule) * granule;
}

template <class Ops>
constexpr Allocation allocation_of(const UnitLimits &unit, const Kernel &kernel) {
  const int sgprs = allocated_sgprs<Ops>(std::max(kernel.sgprs, unit.forced_sgprs),
                                         unit.sgpr_granule, unit.sgpr_reserve);
  return {
      .vgprs = allocated_vgprs<Ops>(unit.agpr_file, kernel.vgprs, kernel.agprs, unit.vgpr_granule),
      .sgprs = Ops::choose(unit.sgprs_per_simd == unlimited, 0, sgprs),
      .lds_bytes = allocated_lds_bytes<Ops>(kernel.lds_bytes, unit.lds_granule, unit.lds_reserve)};
}

/// Whether such blocks put the same load on every SIMD, so that placement cannot matter.
template <class Ops = ScalarOperations>
constexpr bool loads_evenly(int waves_per_block, int simds) {
  const int larger = std::max(waves_per_block, simds);
  const int smaller = std::min(std::max(1, waves_per_block), simds);
  return Ops::quotient_by_constant(larger, smaller) * smaller == larger;
}

/// Whether such blocks fill every SIMD, whichever one each of them starts from. Of four SIMDs, any
/// two that have room for a two-wave block are neighbours, which does not hold of more.
template <class Ops = ScalarOperations>
constexpr bool fills_from_any_start(int waves_per_block, int simds) {
  const int most_that_fill = simds == 4 ? 2 : 1;
  const int in_whole_rounds = granules_in<Ops>(waves_per_block, simds) * simds;
  return Ops::choose(waves_per_block <= most_that_fill, 0, in_whole_rounds - waves_per_block) == 0;
}

/// The fewest of `blocks` that the placement of their waves can leave on a CU.
template <class Ops>
constexpr int fewest_blocks_placed(const UnitLimits &unit, int waves_per_block,
                                   int register_waves_per_simd, int blocks) {
  const int on_fullest_simd = granules_in<Ops>(waves_per_block, unit.simds);
  const bool may_stack = unit.placement == Placement::varies;
  const int if_stacked = Ops::quotient_if(may_stack, register_waves_per_simd, on_fullest_simd);
  const int at_worst = std::min(blocks, if_stacked);
  const int if_measured =
      Ops::choose(fills_from_any_start<Ops>(waves_per_block, unit.simds), blocks, at_worst);
  const int if_assumed =
      Ops::choose(loads_evenly<Ops>(waves_per_block, unit.simds), blocks, at_worst);
  return Ops::choose(unit.is_placement_measured, if_measured, if_assumed);
}

/// The driver takes the smallest carve-out that meets the preference and holds a block.
template <class Ops>
constexpr int least_carveout_bytes(const UnitLimits &unit, const Kernel &kernel) {
  const int percent = std::clamp(kernel.carveout_percent, 0, 100);
  // In two parts, so that no product overflows.
  const int preferred_bytes =
      (unit.lds_per_cu / 100 * percent) + (unit.lds_per_cu % 100 * percent / 100);
  const int block_bytes =
      allocated_lds_bytes<Ops>(kernel.lds_bytes, unit.lds_granule, unit.lds_reserve);
  const int least_bytes =
      Ops::choose(unit.lds_per_cu == unlimited, unlimited, std::max(preferred_bytes, block_bytes));
  return Ops::choose(kernel.carveout_percent == no_carveout, unlimited, least_bytes);
}

/// One step of that search.
template <class Ops>
constexpr int smaller_pool_bytes(int pool_bytes, int carveout_bytes, int least_bytes) {
  return std::min(pool_bytes,
                  Ops::choose(carveout_bytes >= least_bytes, carveout_bytes, unlimited));
}

inline int lds_pool_bytes(const UnitLimits &unit, const std::vector<int> &smaller_carveouts,
                          const Kernel &kernel) {
  int pool_bytes = unit.lds_per_cu;
  if (kernel.carveout_percent != no_carveout) {
    const int least_bytes = least_carveout_bytes<ScalarOperations>(unit, kernel);
    for (const int carveout_bytes : smaller_carveouts) {
      pool_bytes = smaller_pool_bytes<ScalarOperations>(pool_bytes, carveout_bytes, least_bytes);
    }
  }
  return pool_bytes;
}

/// `pool_bytes` is the LDS that the kernel's carve-out leaves a CU.
template <class Ops>
[[gnu::always_inline]] constexpr Figures figures_of(const UnitLimits &unit, const Kernel &kernel,
                                                    int pool_bytes) {
  const int waves = granules_in<Ops>(kernel.block, unit.wave_size);
  const Allocation allocation = allocation_of<Ops>(unit, kernel);

  const int in_vgpr_file = times_that_fit<Ops>(unit.vgprs_per_simd, allocation.vgprs);
  const int vgpr_waves = Ops::choose(kernel.vgprs > unit.vgprs_per_wave, 0, in_vgpr_file);
  const int sgpr_waves = times_that_fit<Ops>(unit.sgprs_per_simd, allocation.sgprs);
  const int in_both_files = std::min(vgpr_waves, sgpr_waves);
  const int register_waves = std::min(unit.waves_per_simd, in_both_files);

  // If every block starts on the same SIMD, only that one's room counts.
  const bool is_fixed = unit.placement == Placement::fixed;
  const int pooled_simds = Ops::choose(is_fixed, 1, unit.simds);
  const int pooled_waves = Ops::choose(is_fixed, granules_in<Ops>(waves, unit.simds), waves);
  const auto blocks_in = [=](int waves_per_simd) {
    const bool is_limited = waves_per_simd != unlimited;
    const int room = pooled_simds * Ops::choose(is_limited, waves_per_simd, 0);
    return Ops::quotient_if(is_limited, room, pooled_waves);
  };
  const int by_slots =
      Ops::choose(kernel.block > unit.threads_per_block, 0, blocks_in(unit.waves_per_simd));
  const int by_vgprs = blocks_in(vgpr_waves);
  const int by_sgprs = blocks_in(sgpr_waves);

  const int in_lds_pool = times_that_fit<Ops>(pool_bytes, allocation.lds_bytes);
  const int by_lds = Ops::choose(kernel.lds_bytes > unit.lds_per_block, 0, in_lds_pool);

  const int by_block_cap =
      Ops::choose(waves >= unit.least_waves_for_barrier, unit.barriers, unlimited);
  const int by_named = times_that_fit<Ops>(unit.named_barriers, kernel.barriers);
  const int by_barriers = std::min(by_block_cap, by_named);

  const int by_registers = std::min(by_vgprs, by_sgprs);
  const int by_simds = std::min(by_slots, by_registers);
  const int by_whole_cu = std::min(by_lds, by_barriers);
  const int blocks = std::min(by_simds, by_whole_cu);

  // The public runs lose slots only with more waves than SIMDs.
  const int least_waves_for_range = unit.is_placement_measured ? 1 : unit.simds + 1;
  const int fewest = fewest_blocks_placed<Ops>(unit, waves, register_waves, blocks);
  return {.waves_per_block = waves,
          .allocation = allocation,
          .register_waves_per_simd = register_waves,
          .by_slots = by_slots,
          .by_vgprs = by_vgprs,
          .by_sgprs = by_sgprs,
          .by_lds = by_lds,
          .by_block_cap = by_block_cap,
          .by_barriers = by_barriers,
          .blocks_per_cu = blocks,
          .blocks_per_cu_min = Ops::choose(waves >= least_waves_for_range, fewest, blocks)};
}

} // namespace residency::inline model
