#include "model/sharing.hpp"

#include "hardware/axes.hpp"
#include "util/bisect.hpp"

#include <functional>
#include <numeric>
#include <utility>

namespace residency::inline model {
namespace {

using Limit = std::optional<int>;

/// The first kernel's waves on one SIMD, which lie in its register files in the order of their
/// arrival. All is counted in those waves.
struct SimdLoad {
  int staying = 0;
  int height = 0;          ///< Up to the last one that stays.
  std::vector<int> gaps{}; ///< Each run of departed waves below that.
};

std::vector<SimdLoad> loads_of(const Architecture &architecture, const Resident &first) {
  const int simds = architecture.simds_per_cu;
  const int block_waves = divide_up(first.kernel.block, architecture.wave_size);
  const int turn_per_block = architecture.placement == Placement::fixed ? 0 : block_waves;
  std::vector<SimdLoad> loads(simds);
  std::vector<int> departed_on_top(simds);
  for (int block = 0; block < first.blocks; ++block) {
    for (int wave = 0; wave < block_waves; ++wave) {
      const int simd = ((block * turn_per_block) + wave) % simds;
      if (wave >= block_waves - first.departed_waves) {
        ++departed_on_top[simd];
        continue;
      }
      SimdLoad &load = loads[simd];
      const int gap = std::exchange(departed_on_top[simd], 0);
      if (gap > 0) {
        load.gaps.push_back(gap);
      }
      load.height += gap + 1;
      ++load.staying;
    }
  }
  return loads;
}

/// A wave's registers are one contiguous range, so each gap counts by itself.
int waves_in_file(int registers, const SimdLoad &load, int first_each, int second_each) {
  int waves = std::max(0, registers - (load.height * first_each)) / second_each;
  for (const int gap : load.gaps) {
    waves += gap * first_each / second_each;
  }
  return waves;
}

Limit times_in_rest(Limit pool, int taken, int each) {
  return pool && each != 0 ? Limit{std::max(0, *pool - taken) / each} : std::nullopt;
}

Limit lower_of(Limit one, Limit other) {
  return one && other ? std::min(one, other) : std::max(one, other);
}

/// The waves of the second kernel that each resource of one SIMD has room for.
struct SimdRoom {
  int slots = 0;
  int vgprs = 0;
  int sgprs = 0;

  [[nodiscard]] int waves() const { return std::min({slots, vgprs, sgprs}); }
};

SimdRoom room_on(const Architecture &architecture, const SimdLoad &load, const Allocation &first,
                 const Allocation &second) {
  const int slots = architecture.waves_per_simd - load.staying;
  const auto in_file = [&](Limit registers, int Allocation::*each) {
    return registers ? waves_in_file(*registers, load, first.*each, second.*each) : slots;
  };
  return {slots, in_file(architecture.vgprs_per_simd, &Allocation::vgprs),
          in_file(architecture.sgprs_per_simd, &Allocation::sgprs)};
}

template <class Waves>
int blocks_in(const Architecture &architecture, const std::vector<SimdRoom> &rooms, int block_waves,
              Waves waves_of) {
  if (architecture.placement == Placement::fixed) {
    return std::invoke(waves_of, rooms.front()) / divide_up(block_waves, architecture.simds_per_cu);
  }
  int waves = 0;
  for (const SimdRoom &room : rooms) {
    waves += std::invoke(waves_of, room);
  }
  return waves / block_waves;
}

void set_bound(Occupancy &occupancy, Resource resource, Limit blocks) {
  occupancy.bounds.at(static_cast<std::size_t>(resource)) = blocks;
}

/// Sets the bounds of slots and registers, and the blocks that they allow together.
void fill_simds(const Architecture &architecture, const Resident &first, Occupancy &second) {
  const Allocation taken = allocate(architecture, first.kernel);
  std::vector<SimdRoom> rooms;
  for (const SimdLoad &load : loads_of(architecture, first)) {
    rooms.push_back(room_on(architecture, load, taken, second.allocation));
  }
  const auto blocks_by = [&](auto waves_of) {
    return blocks_in(architecture, rooms, second.waves_per_block, waves_of);
  };
  second.blocks_per_cu = blocks_by(&SimdRoom::waves);
  second.register_waves_per_simd = std::ranges::min(rooms, {}, &SimdRoom::waves).waves();
  for (const auto &[resource, waves] : {std::pair{Resource::waves, &SimdRoom::slots},
                                        {Resource::vgprs, &SimdRoom::vgprs},
                                        {Resource::sgprs, &SimdRoom::sgprs}}) {
    if (second.bound(resource)) {
      set_bound(second, resource, blocks_by(waves));
    }
  }
  // Some SIMDs can run out of slots while the others run out of registers.
  const auto is_reached = [&](Resource resource) { return second.is_limited_by(resource); };
  if (std::ranges::none_of(std::array{Resource::waves, Resource::vgprs, Resource::sgprs},
                           is_reached)) {
    set_bound(second, second.bound(Resource::vgprs) ? Resource::vgprs : Resource::sgprs,
              second.blocks_per_cu);
  }
}

int barriers_of(const Architecture &architecture, const Kernel &kernel) {
  return kernel.block > architecture.wave_size || architecture.every_block_takes_a_barrier ? 1 : 0;
}

Limit pool_of(const Architecture &architecture, const Kernel &kernel) {
  const int bytes =
      lds_pool_bytes(UnitLimits{architecture}, architecture.smaller_carveouts, kernel);
  return bytes == unlimited ? std::nullopt : Limit{bytes};
}

/// An SM keeps the first kernel's carve-out for as long as that is resident.
void fill_cu(const Architecture &architecture, const Resident &first, const Kernel &kernel,
             Occupancy &second) {
  const int lds_bytes = first.blocks * allocate(architecture, first.kernel).lds_bytes;
  const Limit by_lds =
      times_in_rest(pool_of(architecture, first.kernel), lds_bytes, second.allocation.lds_bytes);
  const Limit by_block_cap = times_in_rest(architecture.barriers_per_cu,
                                           first.blocks * barriers_of(architecture, first.kernel),
                                           barriers_of(architecture, kernel));
  const Limit by_named = times_in_rest(architecture.named_barriers_per_cu,
                                       first.blocks * first.kernel.barriers, kernel.barriers);
  const Limit by_barriers = lower_of(by_block_cap, by_named);
  second.is_short_of_named_barriers = by_barriers != by_block_cap;
  set_bound(second, Resource::lds, by_lds);
  set_bound(second, Resource::barriers, by_barriers);
  for (const Limit bound : {by_lds, by_barriers}) {
    second.blocks_per_cu = std::min(second.blocks_per_cu, bound.value_or(second.blocks_per_cu));
  }
}

/// The first kernel's waves may all have gone to the same SIMDs.
int fewest_blocks(const Architecture &architecture, const Resident &first,
                  const Occupancy &second) {
  const int simds = architecture.simds_per_cu;
  const Occupancy alone = occupancy_of(architecture, first.kernel);
  const bool is_even = alone.waves_per_block % simds == 0 && first.departed_waves % simds == 0;
  if (is_even || UnitLimits{architecture}.placement != Placement::varies) {
    return placement_floor(architecture, second);
  }
  const int most_waves = std::min(first.blocks * divide_up(alone.waves_per_block, simds),
                                  alone.register_waves_per_simd);
  int waves_left = first.blocks * alone.waves_per_block;
  std::vector<int> rooms;
  for (int simd = 0; simd < simds; ++simd) {
    const int waves = std::min(most_waves, waves_left);
    waves_left -= waves;
    rooms.push_back(
        room_on(architecture, {waves, waves}, alone.allocation, second.allocation).waves());
  }
  const int block_waves = second.waves_per_block;
  int blocks = rooms.front() / divide_up(block_waves, simds);
  if (block_waves == 1) {
    blocks = std::reduce(rooms.begin(), rooms.end());
  } else if (simds % block_waves == 0) {
    blocks *= simds / block_waves;
  }
  return std::min(second.blocks_per_cu, blocks);
}

} // namespace

Occupancy occupancy_beside(const Architecture &architecture, const Resident &first,
                           const Kernel &second) {
  Occupancy occupancy = occupancy_of(architecture, second);
  if (first.blocks == 0 || !occupancy.launchable()) {
    return occupancy;
  }
  fill_simds(architecture, first, occupancy);
  fill_cu(architecture, first, second, occupancy);
  occupancy.blocks_per_cu_min = fewest_blocks(architecture, first, occupancy);
  return occupancy;
}

std::optional<Kernel> leaner_first(const Architecture &architecture, const Resident &first,
                                   const Kernel &second, int blocks) {
  Resident lean = first;
  const auto shed = [&](int Kernel::*amount, int least, Resource resource) {
    const int most = last_that_holds(least, (lean.kernel.*amount) + 1, [&](int tried) {
      Resident trial = lean;
      trial.kernel.*amount = tried;
      return occupancy_beside(architecture, trial, second).allows(resource, blocks);
    });
    lean.kernel.*amount = std::min(lean.kernel.*amount, most);
  };
  shed(&Kernel::vgprs, 1, Resource::vgprs);
  if (!occupancy_beside(architecture, lean, second).allows(Resource::vgprs, blocks)) {
    lean.kernel.vgprs = first.kernel.vgprs;
    lean.kernel.agprs = 0;
    shed(&Kernel::vgprs, 1, Resource::vgprs);
    lean.kernel.agprs = first.kernel.agprs;
    shed(&Kernel::agprs, 0, Resource::vgprs);
  }
  shed(&Kernel::sgprs, 0, Resource::sgprs);
  shed(&Kernel::lds_bytes, 0, Resource::lds);
  const bool has_room = occupancy_beside(architecture, lean, second).blocks_per_cu >= blocks;
  return has_room ? std::optional{lean.kernel} : std::nullopt;
}

std::vector<std::string> doubts_beside(const Architecture &architecture, const Resident &first,
                                       const Kernel &second) {
  std::vector<std::string> notes = doubts_about(architecture, second);
  notes.emplace_back("the rule for two kernels has not been measured");
  if (!architecture.smaller_carveouts.empty() && first.kernel.carveout_percent == no_carveout) {
    notes.emplace_back(
        "this assumes that the first kernel has the largest carve-out, which the driver "
        "need not give it. Ask for that with --carveout 100");
  }
  return notes;
}

} // namespace residency::inline model
