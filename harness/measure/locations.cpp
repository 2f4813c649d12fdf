#include "measure/locations.hpp"

#include "util/text.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace residency::measure {
namespace {

Distribution distribution_of(const Tally &tally, int Tally::Cu::*count, int device_cus) {
  Distribution distribution;
  if (const int idle = device_cus - static_cast<int>(tally.cus.size()); idle > 0) {
    distribution.add(0, idle);
  }
  for (const Tally::Cu &cu : tally.cus) {
    distribution.add(cu.*count);
  }
  return distribution;
}

} // namespace

std::string why_not_credible(const Tally &tally, int device_cus) {
  if (tally.has_split_block) {
    return "by their ID registers, the waves of one block were on different CUs";
  }
  if (tally.has_shared_slot) {
    return "by their ID registers, two waves shared a slot";
  }
  if (std::cmp_greater(tally.cus.size(), device_cus)) {
    return text("the ID registers name {} CUs, where {} were expected", tally.cus.size(),
                device_cus);
  }
  return {};
}

std::vector<Engine> topology_of(const Tally &tally) {
  std::vector<Engine> engines;
  for (const Tally::Cu &cu : tally.cus) {
    const device::Location &at = cu.location;
    if (engines.empty() || engines.back().die != at.die || engines.back().engine != at.engine) {
      engines.push_back({at.die, at.engine, {}});
    }
    engines.back().cus.push_back(at.cu);
  }
  return engines;
}

std::vector<Place> places_of(std::span<const RawWave> records, const device::IdLayout &layout) {
  const auto narrow = [](int part) { return static_cast<std::uint16_t>(part); };
  std::vector<Place> places;
  places.reserve(records.size());
  for (const RawWave &wave : records) {
    const device::Location at = decode(layout, {wave.place_id, wave.die_id});
    places.push_back(
        {narrow(at.die), narrow(at.engine), narrow(at.cu), narrow(at.simd), narrow(at.slot)});
  }
  return places;
}

Locations summarise_locations(const Tally &tally, const DeviceIdentity &device, Mode mode,
                              int simds_per_cu) {
  const int device_cus = cus_in(device, mode);
  Locations locations{distribution_of(tally, &Tally::Cu::blocks, device_cus),
                      distribution_of(tally, &Tally::Cu::waves, device_cus), tally.waves_by_simd};
  while (std::cmp_greater(locations.waves_by_simd.size(), simds_per_cu) &&
         locations.waves_by_simd.back() == 0) {
    locations.waves_by_simd.pop_back();
  }

  // The tally and the topology are in the same order, so one walk pairs them.
  const bool is_uneven = locations.blocks_per_cu.bins.size() > 1;
  const int halves = device_cus / device.cus;
  auto seen = tally.cus.begin();
  for (std::size_t index = 0; index < device.topology.size(); ++index) {
    const Engine &engine = device.topology[index];
    int waves = 0;
    for (const int cu : engine.cus) {
      for (int half = 0; half < halves; ++half) {
        const bool held = seen != tally.cus.end() &&
                          seen->location == device::Location{engine.die, engine.engine, cu, half};
        if (is_uneven) {
          locations.blocks_by_cu.push_back(held ? seen->blocks : 0);
        }
        waves += held ? seen++->waves : 0;
      }
    }
    locations.waves_by_engine.push_back(waves);
    if (index == 0 || device.topology[index - 1].die != engine.die) {
      locations.waves_by_die.push_back(0);
    }
    locations.waves_by_die.back() += waves;
  }
  if (seen != tally.cus.end()) {
    // A CU that the survey never reached has no place in these lists.
    locations.waves_by_engine.clear();
    locations.waves_by_die.clear();
    locations.blocks_by_cu.clear();
  }
  return locations;
}

Tally first_kernel_of(Tally both) {
  Tally::First first = std::exchange(both.first, {}).value_or(Tally::First{});
  both.waves = first.waves;
  both.blocks = first.blocks;
  both.waves_by_stream = {first.waves};
  both.waves_by_simd = std::move(first.waves_by_simd);
  both.cus = std::move(first.cus);
  return both;
}

BesideCount second_kernel_of(const Tally &both, const Tally &first, const DeviceIdentity &device,
                             Mode mode, bool has_locations) {
  BesideCount count{.waves = both.waves - first.waves, .blocks = both.blocks - first.blocks};
  if (!has_locations) {
    return count;
  }
  std::map<std::pair<int, int>, int> cus_by_blocks;
  if (const int idle = cus_in(device, mode) - static_cast<int>(both.cus.size()); idle > 0) {
    cus_by_blocks[{0, 0}] = idle;
  }
  Tally second{.cus = both.cus};
  auto of_first = first.cus.begin();
  for (Tally::Cu &cu : second.cus) {
    const bool held_first = of_first != first.cus.end() && of_first->location == cu.location;
    const int first_blocks = held_first ? of_first++->blocks : 0;
    cu.blocks -= first_blocks;
    ++cus_by_blocks[{first_blocks, cu.blocks}];
  }
  for (const auto &[blocks, cus] : cus_by_blocks) {
    count.mixes.push_back({blocks.first, blocks.second, cus});
  }
  count.blocks_by_cu = summarise_locations(second, device, mode, 0).blocks_by_cu;
  return count;
}

} // namespace residency::measure
