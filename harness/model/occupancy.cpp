#include "model/occupancy.hpp"

#include "util/error.hpp"
#include "util/rounding.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency {
namespace {

int times_that_fit(int pool, int each) { return pool == 0 || each == 0 ? unlimited : pool / each; }

} // namespace

Allocation allocate(const Architecture &architecture, const Kernel &kernel) {
  const int vgprs =
      std::max(1, vgprs_with_agprs(architecture.agpr_file, kernel.vgprs, kernel.agprs));
  const int sgprs = std::max({1, kernel.sgprs, architecture.forced_sgprs});
  return {round_up(vgprs, architecture.vgpr_granule),
          architecture.sgprs_per_simd == 0
              ? 0
              : round_up(sgprs, architecture.sgpr_granule) + architecture.sgpr_reserve,
          round_up(kernel.lds_bytes + architecture.lds_reserve, architecture.lds_granule)};
}

std::vector<Resource> Occupancy::limiters() const {
  std::vector<Resource> tied;
  std::ranges::copy_if(all_resources, std::back_inserter(tied),
                       [&](Resource resource) { return bound(resource) == blocks_per_cu; });
  return tied;
}

std::vector<std::string_view> limiter_names(const Occupancy &occupancy) {
  std::vector<std::string_view> names;
  std::ranges::transform(occupancy.limiters(), std::back_inserter(names), name_of<Resource>);
  return names;
}

Occupancy fit(const Architecture &architecture, const Kernel &kernel) {
  const int simds = architecture.simds_per_cu;
  const int waves = divide_up(kernel.block, architecture.wave_size);
  Occupancy result{.waves_per_block = waves,
                   .simds_per_cu = simds,
                   .allocation = allocate(architecture, kernel)};

  const int vgpr_waves = kernel.vgprs > architecture.vgprs_per_wave
                             ? 0
                             : times_that_fit(architecture.vgprs_per_simd, result.allocation.vgprs);
  const int sgpr_waves = times_that_fit(architecture.sgprs_per_simd, result.allocation.sgprs);
  result.register_waves_per_simd = std::min({architecture.waves_per_simd, vgpr_waves, sgpr_waves});

  const auto pooled = [&](int waves_per_simd) {
    return waves_per_simd == unlimited ? unlimited : simds * waves_per_simd / waves;
  };
  const bool block_too_large = kernel.block > architecture.threads_per_block;
  const bool lds_too_large =
      architecture.lds_per_block != 0 && kernel.lds_bytes > architecture.lds_per_block;
  const bool takes_barrier = waves > 1 || architecture.every_block_takes_a_barrier;
  result.bounds = {
      block_too_large ? 0 : pooled(architecture.waves_per_simd), pooled(vgpr_waves),
      pooled(sgpr_waves),
      lds_too_large ? 0 : times_that_fit(architecture.lds_per_cu, result.allocation.lds_bytes),
      times_that_fit(architecture.barriers_per_cu, takes_barrier ? 1 : 0)};
  result.blocks_per_cu = std::ranges::min(result.bounds);

  // Such blocks load the SIMDs unevenly. At worst the same SIMD takes the extra wave of each.
  const bool uneven = architecture.vendor != Vendor::nvidia && waves > simds && waves % simds != 0;
  result.blocks_per_cu_min =
      uneven
          ? std::min(result.blocks_per_cu, result.register_waves_per_simd / divide_up(waves, simds))
          : result.blocks_per_cu;

  if (block_too_large) {
    result.obstacle = Obstacle::block_too_large;
  } else if (result.bound(Resource::lds) == 0) {
    result.obstacle = Obstacle::lds_too_large;
  } else if (result.blocks_per_cu == 0) {
    result.obstacle = Obstacle::block_does_not_fit;
  }
  return result;
}

void require_possible(const Architecture &architecture, const Kernel &kernel) {
  const auto require_at_most = [&](int count, int most, std::string_view kind) {
    if (count < 0) {
      throw InputError(text("a kernel cannot have {} {}", count, kind));
    }
    if (count > most) {
      throw InputError(most == 0 ? text("{} has no {}", architecture.target, kind)
                                 : text("a kernel on {} has at most {} {}, not {}",
                                        architecture.target, most, kind, count));
    }
  };
  if (kernel.block < 1) {
    throw InputError("a block needs at least one thread");
  }
  require_at_most(kernel.block, max_block_threads, "threads");
  require_at_most(kernel.vgprs, architecture.vgprs_per_wave, "VGPRs");
  require_at_most(kernel.agprs,
                  architecture.agpr_file == AgprFile::none ? 0 : architecture.vgprs_per_wave,
                  "AGPRs");
  require_at_most(kernel.sgprs, architecture.sgprs_per_wave, "SGPRs");
  require_at_most(kernel.lds_bytes, max_lds_bytes, "bytes of LDS");
}

Occupancy predict(const Architecture &architecture, const Kernel &kernel) {
  require_possible(architecture, kernel);
  return fit(in_mode(architecture, kernel.mode), kernel);
}

std::string why_unlaunchable(const Architecture &architecture, const Kernel &kernel) {
  const Occupancy occupancy = fit(architecture, kernel);
  switch (occupancy.obstacle) {
  case Obstacle::block_too_large:
    return text("a block has at most {} threads", architecture.threads_per_block);
  case Obstacle::lds_too_large:
    return text("a block has at most {} bytes of LDS",
                architecture.lds_per_block != 0
                    ? std::min(architecture.lds_per_block, architecture.lds_per_cu)
                    : architecture.lds_per_cu);
  case Obstacle::block_does_not_fit:
    return text("the block has {} waves, but with these registers one {} holds only {}",
                occupancy.waves_per_block, name_of(architecture.unit),
                occupancy.register_waves_per_simd * occupancy.simds_per_cu);
  case Obstacle::none:
    break;
  }
  return {};
}

std::vector<std::string> doubts_about(const Architecture &architecture, const Kernel &kernel) {
  std::vector<std::string> notes;
  for (const Doubt &doubt : architecture.doubts) {
    bool matters = doubt.constant == nullptr;
    if (!matters) {
      Architecture alternative = architecture;
      alternative.*doubt.constant = doubt.alternative;
      matters = fit(alternative, kernel).blocks_per_cu != fit(architecture, kernel).blocks_per_cu;
    }
    if (matters) {
      notes.push_back(doubt.note);
    }
  }
  return notes;
}

DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, Mode mode, int streams) {
  const int cus_per_unit = mode.cu_mode && chip.architecture.unit == Unit::wgp ? 2 : 1;
  const int engine_waves = chip.architecture.waves_per_engine_per_queue;
  const auto total = [&](int blocks_per_cu) {
    const int blocks_per_unit = blocks_per_cu * cus_per_unit;
    if (engine_waves == 0 || chip.engines == 0) {
      return chip.cus * blocks_per_unit;
    }
    const int per_engine =
        std::min(streams, chip.hardware_queues) * (engine_waves / occupancy.waves_per_block);
    int blocks = 0;
    for (const int cus : engine_sizes(chip)) {
      blocks += std::min(cus * blocks_per_unit, per_engine);
    }
    return blocks;
  };
  const int blocks = total(occupancy.blocks_per_cu);
  return {blocks, total(occupancy.blocks_per_cu_min),
          blocks < chip.cus * cus_per_unit * occupancy.blocks_per_cu};
}

} // namespace residency
