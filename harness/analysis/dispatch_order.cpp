#include "analysis/dispatch_order.hpp"

#include <map>
#include <numeric>
#include <set>

namespace residency::analysis {
namespace {

constexpr int simds = 4;

/// 0, 2, 1, 3, and round again.
int simd_after(int simd) {
  constexpr std::array<int, simds> next{2, 3, 1, 0};
  return next.at(simd % simds);
}

using Blocks = std::vector<const PlacedBlock *>;

Blocks blocks_in(const Engine &engine, std::span<const PlacedBlock> blocks) {
  Blocks found;
  for (const PlacedBlock &block : blocks) {
    if (block.die == engine.die && block.engine == engine.engine) {
      found.push_back(&block);
    }
  }
  return found;
}

/// A CU that gets no later block may have been passed over for being full.
void tally_cus(const Engine &engine, const Blocks &blocks, RuleTally &tally) {
  std::map<int, int> blocks_to_come;
  for (const PlacedBlock *block : blocks) {
    ++blocks_to_come[block->cu];
  }
  for (std::size_t index = 0; index + 1 < blocks.size() && engine.cus.size() > 1; ++index) {
    const int cu = blocks[index]->cu;
    if (--blocks_to_come[cu] == 0) {
      blocks_to_come.erase(cu);
    }
    const auto next = blocks_to_come.upper_bound(cu);
    tally.add((next != blocks_to_come.end() ? next : blocks_to_come.begin())->first ==
              blocks[index + 1]->cu);
  }
}

void tally_simd_order(const PlacedBlock &block, RuleTally &tally) {
  const auto breaks_the_order = [](int simd, int next) { return next != simd_after(simd); };
  if (block.simds.size() > 1) {
    tally.add(std::ranges::adjacent_find(block.simds, breaks_the_order) == block.simds.end());
  }
}

/// Where a CU's block before this launch began is not known, so its first block does not count.
void tally_pointer(const Blocks &blocks, RuleTally &tally) {
  std::map<int, int> last_first_by_cu;
  int pointer = 0;
  for (const PlacedBlock *block : blocks) {
    if (const auto last = last_first_by_cu.find(block->cu); last != last_first_by_cu.end()) {
      tally.add(block->simds.front() == (last->second == pointer ? simd_after(pointer) : pointer));
    }
    last_first_by_cu[block->cu] = block->simds.front();
    pointer = simd_after(block->simds.back());
  }
}

/// The engine of each of a die's blocks, until one of them has had its last. It may be full then.
std::vector<int> engines_while_all_have_room(int die, std::span<const PlacedBlock> blocks) {
  std::vector<int> engines;
  std::map<int, std::size_t> last_by_engine;
  for (const PlacedBlock &block : blocks) {
    if (block.die == die) {
      last_by_engine[block.engine] = engines.size();
      engines.push_back(block.engine);
    }
  }
  for (const auto &[engine, last] : last_by_engine) {
    engines.resize(std::min(engines.size(), last + 1));
  }
  return engines;
}

/// What every whole run of one engine is a multiple of. 0 if there is none.
int run_length(const std::vector<int> &engines) {
  int length = 0;
  for (std::size_t index = 1; index < engines.size(); ++index) {
    length =
        engines[index] != engines[index - 1] ? std::gcd(length, static_cast<int>(index)) : length;
  }
  return length;
}

/// Whether each round repeats the first, in which every engine had so many turns.
void tally_rounds(const std::vector<int> &turns, const std::map<int, int> &turns_by_engine,
                  RuleTally &tally) {
  std::size_t round = 0;
  for (const auto &[engine, count] : turns_by_engine) {
    round += count;
  }
  std::map<int, int> in_first_round;
  for (std::size_t index = 0; index < turns.size(); ++index) {
    if (index < round) {
      ++in_first_round[turns[index]];
    } else {
      tally.add(in_first_round == turns_by_engine && turns[index] == turns[index - round]);
    }
  }
}

void add_turns(std::span<const PlacedBlock> blocks, std::span<const Engine> topology,
               DispatchOrder &order) {
  std::map<int, std::map<int, int>> cus_by_engine_by_die;
  for (const Engine &engine : topology) {
    cus_by_engine_by_die[engine.die][engine.engine] = static_cast<int>(engine.cus.size());
  }
  // Where a die's engines are of one size, the two kinds of turns are the same.
  const auto has_equal_engines = [](const auto &die) {
    const auto differ = [](const auto &one, const auto &other) {
      return one.second != other.second;
    };
    return std::ranges::adjacent_find(die.second, differ) == die.second.end();
  };
  const bool has_unequal_engines = !std::ranges::all_of(cus_by_engine_by_die, has_equal_engines);
  if (has_unequal_engines) {
    std::erase_if(cus_by_engine_by_die, has_equal_engines);
  }
  RuleTally equal{OrderRule::engines_in_turn};
  RuleTally weighted = equal;
  for (const auto &[die, cus_by_engine] : cus_by_engine_by_die) {
    const std::vector<int> engines = engines_while_all_have_room(die, blocks);
    const int run = run_length(engines);
    if (run == 0) {
      continue;
    }
    order.blocks_per_turn = std::gcd(order.blocks_per_turn.value_or(0), run);
    std::vector<int> turns;
    for (std::size_t index = 0; index < engines.size(); index += run) {
      turns.push_back(engines[index]);
    }
    std::map<int, int> one_each;
    for (const auto &[engine, cus] : cus_by_engine) {
      one_each[engine] = 1;
    }
    tally_rounds(turns, one_each, equal);
    tally_rounds(turns, cus_by_engine, weighted);
  }
  // Until a weighted round is over, it can look like equal ones.
  if (has_unequal_engines && weighted.tried == 0) {
    return;
  }
  const bool is_weighted = has_unequal_engines && weighted.holds();
  const RuleTally &better = is_weighted ? weighted : equal;
  order.rules.push_back(better);
  if (better.tried > 0 && better.holds()) {
    order.turns = is_weighted ? Turns::weighted : Turns::equal;
  }
}

RuleTally tally_dies(std::span<const PlacedBlock> blocks, std::span<const Engine> topology) {
  std::set<int> dies;
  std::ranges::transform(topology, std::inserter(dies, dies.end()), &Engine::die);
  RuleTally tally{OrderRule::dies_in_turn};
  // Each die should have every block with one remainder. A full one leaves gaps in the numbers.
  std::map<int, std::size_t> remainder_by_die;
  for (const PlacedBlock &block : blocks.first(dies.size() > 1 ? blocks.size() : 0)) {
    const std::size_t remainder = block.number % dies.size();
    tally.add(remainder_by_die.try_emplace(block.die, remainder).first->second == remainder);
  }
  return tally;
}

} // namespace

DispatchOrder order_of(std::span<const PlacedBlock> blocks, std::span<const Engine> topology,
                       Unit unit) {
  DispatchOrder order{.rules = {tally_dies(blocks, topology)}};
  add_turns(blocks, topology, order);

  const bool is_rdna = unit == Unit::wgp;
  RuleTally cus{OrderRule::cus_in_turn};
  RuleTally simd_order{OrderRule::simd_order};
  RuleTally first_simd{is_rdna ? OrderRule::first_simd_is_zero : OrderRule::first_simd_by_pointer};
  // A smaller block starts elsewhere when its usual SIMD is full.
  const bool reach_every_simd = !blocks.empty() && blocks.front().simds.size() % simds == 0;
  for (const Engine &engine : topology) {
    const Blocks in_engine = blocks_in(engine, blocks);
    tally_cus(engine, in_engine, cus);
    if (reach_every_simd && !is_rdna) {
      tally_pointer(in_engine, first_simd);
    }
  }
  for (const PlacedBlock &block : blocks) {
    tally_simd_order(block, simd_order);
    if (reach_every_simd && is_rdna) {
      first_simd.add(block.simds.front() == 0);
    }
  }
  order.rules.insert(order.rules.end(), {cus, simd_order, first_simd});
  std::erase_if(order.rules, [](const RuleTally &tally) { return tally.tried == 0; });
  return order;
}

std::optional<DispatchOrder> order_of(const Point &point, const DeviceIdentity &device) {
  const CensusCount *census = point.census();
  if (census == nullptr || census->places.empty() || !point.is_sound() ||
      device.vendor != Vendor::amd || point.request.all_streams() != 1 ||
      point.request.kernel.mode.cu_mode) {
    return std::nullopt;
  }
  // Waves race for their tickets, but blocks are dispatched in the order of their numbers.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Place> places_in_order;
  for (std::size_t ticket = 0; ticket < census->places.size(); ++ticket) {
    const RawWave &wave = census->records[ticket];
    places_in_order[{wave.block, wave.wave_in_block}] = census->places[ticket];
  }
  std::vector<PlacedBlock> blocks;
  for (const auto &[wave, place] : places_in_order) {
    if (blocks.empty() || blocks.back().number != wave.first) {
      blocks.push_back({wave.first, place.die, place.engine, place.cu});
    }
    blocks.back().simds.push_back(place.simd);
  }
  return order_of(blocks, device.topology, device.unit);
}

std::optional<DispatchOrder> dispatch_order_of(const Result &result) {
  DispatchOrder all;
  std::map<OrderRule, RuleTally> tallies;
  for (const Point &point : result.points) {
    const DispatchOrder order = order_of(point, result.device).value_or(DispatchOrder{});
    all.turns = all.turns ? all.turns : order.turns;
    all.blocks_per_turn = std::max(all.blocks_per_turn, order.blocks_per_turn);
    for (const RuleTally &tally : order.rules) {
      RuleTally &sum = tallies.try_emplace(tally.rule, RuleTally{tally.rule}).first->second;
      sum.followed += tally.followed;
      sum.tried += tally.tried;
    }
  }
  for (const auto &[rule, tally] : tallies) {
    all.rules.push_back(tally);
  }
  return all.rules.empty() ? std::nullopt : std::optional{all};
}

} // namespace residency::analysis
