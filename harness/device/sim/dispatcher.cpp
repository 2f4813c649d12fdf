#include "device/sim/dispatcher.hpp"

#include "device/device.hpp"
#include "hardware/scratch_limits.hpp"
#include "util/text.hpp"

#include <numeric>
#include <utility>

namespace residency::device {

namespace {

/// Tries one size after another, as AMD's runtime does, and returns the waves that the one which
/// fits has room for.
long long allocate_scratch(const Chip &chip, const ScratchLimits &limits, int bytes, int lanes,
                           int block_waves) {
  const int engines = chip.engines.value_or(1);
  const int engines_per_die = std::max(1, engines / chip.dies);
  const int cus = chip.cus * physical_cus_in(chip.architecture.unit);
  const int thread_bytes = round_up(bytes, limits.wave_granule_bytes / lanes);
  const long long wave_bytes = 1LL * thread_bytes * lanes;
  const long long step_bytes =
      1LL * cus *
      round_up(thread_bytes * chip.architecture.wave_size, ScratchLimits::cut_granule_bytes);

  long long size = wave_bytes * round_up(cus, engines) * ScratchLimits::waves_per_cu;
  int waves_per_cu = round_up(static_cast<int>(size / step_bytes), block_waves);
  while (size > limits.pool_bytes_per_die * chip.dies) {
    size = waves_per_cu * step_bytes;
    const bool splits_a_block = waves_per_cu <= block_waves && block_waves % engines_per_die == 0;
    waves_per_cu -= splits_a_block ? engines_per_die : block_waves;
  }
  return size / wave_bytes;
}

std::optional<int> queue_limit_for(const Chip &chip, const Architecture &in_its_mode,
                                   const Kernel &kernel) {
  const std::optional<int> of_any_kernel = in_its_mode.waves_per_engine_per_queue;
  const std::optional<ScratchLimits> limits = scratch_limits_of(in_its_mode.target);
  if (!limits || kernel.scratch_bytes == 0) {
    return of_any_kernel;
  }
  const int lanes = in_its_mode.wave_size;
  const long long waves =
      allocate_scratch(chip, *limits, kernel.scratch_bytes, lanes, divide_up(kernel.block, lanes));
  const int share = static_cast<int>(waves / chip.engines.value_or(1));
  return std::min(share, of_any_kernel.value_or(share));
}

} // namespace

Dispatcher::Dispatcher(SimDescription description)
    : m_description(std::move(description)), m_random(m_description.behaviour.seed) {}

void Dispatcher::lay_out(Mode mode, const std::vector<bool> &cu_mask) {
  const Chip &chip = m_description.chip;
  const std::vector<int> sizes = engine_sizes(chip);
  const int engines = static_cast<int>(sizes.size());
  // Blocks, like the bits of a mask, go round the dies first and then round each die's engines.
  const auto size_at = [&](int turn) {
    return sizes[(turn % chip.dies * (engines / chip.dies)) + (turn / chip.dies)];
  };
  std::vector<std::vector<int>> enabled(engines);
  for (int cu = 0, bit = 0; bit < chip.cus; ++cu) {
    for (int turn = 0; turn < engines; ++turn) {
      if (cu < size_at(turn)) {
        if (cu_mask.empty() || (std::cmp_less(bit, cu_mask.size()) && cu_mask[bit])) {
          enabled[turn].push_back(cu);
        }
        ++bit;
      }
    }
  }
  const int halves = mode.cu_mode ? 2 : 1;
  m_engines.clear();
  m_cus.resize(static_cast<std::size_t>(chip.cus) * halves);
  int count = 0;
  for (int turn = 0; turn < engines; ++turn) {
    const int first = count;
    for (const int cu : enabled[turn]) {
      for (int half = 0; half < halves; ++half) {
        m_cus[count].location = {turn % chip.dies, turn / chip.dies, cu, half};
        m_cus[count++].engine = static_cast<int>(m_engines.size());
      }
    }
    if (count > first) {
      m_engines.push_back({first, count - first});
    }
  }
  m_simds.resize(m_cus.size() * m_architecture.simds_per_cu);
}

void Dispatcher::plan_rounds() {
  const Behaviour &behaviour = m_description.behaviour;
  const bool is_weighted = behaviour.turns == Turns::weighted;
  const int most_turns = is_weighted ? std::ranges::max(m_engines, {}, &EngineState::cus).cus : 1;
  const int cus_per_turn = m_architecture.unit == m_description.chip.architecture.unit ? 1 : 2;
  m_dealers.assign(m_description.chip.dies, {});
  for (int cus = 0; cus < most_turns; cus += cus_per_turn) {
    for (int index = 0; std::cmp_less(index, m_engines.size()); ++index) {
      const EngineState &engine = m_engines[index];
      // A device that never waits for an engine does not wait for a die either.
      const int dealer = behaviour.full_engine_stalls ? m_cus[engine.first_cu].location.die : 0;
      if (cus < engine.cus) {
        m_dealers[dealer].round.push_back(index);
      }
    }
  }
  std::erase_if(m_dealers, [](const Dealer &dealer) { return dealer.round.empty(); });
}

/// In traces, waves go to the even SIMDs and then to the odd ones: 0, 2, 1, 3.
void Dispatcher::order_simds() {
  const int simds = m_architecture.simds_per_cu;
  const FirstSimd placement = m_description.behaviour.placement;
  std::vector<int> order(simds);
  std::iota(order.begin(), order.end(), 0);
  if (placement == FirstSimd::cdna || placement == FirstSimd::rdna) {
    std::ranges::stable_partition(order, [](int simd) { return simd % 2 == 0; });
  }
  m_simd_after.resize(simds);
  for (int place = 0; place < simds; ++place) {
    m_simd_after[order[place]] = order[(place + 1) % simds];
  }
}

void Dispatcher::require_within_limits(const Kernel &kernel) const {
  const Architecture &limits = m_architecture;
  if (kernel.block > limits.threads_per_block) {
    throw PointRefused(Refuser::runtime,
                       text("a block has at most {} threads", limits.threads_per_block));
  }
  if (limits.lds_per_block && kernel.lds_bytes > *limits.lds_per_block) {
    throw PointRefused(Refuser::runtime,
                       text("a block has at most {} bytes of {}", *limits.lds_per_block,
                            vocabulary_of(limits.vendor).lds));
  }
}

/// An SM gives its L1 cache what it can: it shrinks the pool for as long as that stays large
/// enough.
std::optional<int> Dispatcher::lds_pool_for(const Kernel &kernel, int block_bytes) const {
  std::optional<int> pool = m_architecture.lds_per_cu;
  if (!pool || kernel.carveout_percent == no_carveout) {
    return pool;
  }
  const long long preferred_bytes = 1LL * *pool * kernel.carveout_percent / 100;
  for (const int size : m_architecture.smaller_carveouts) {
    if (size >= preferred_bytes && size >= block_bytes) {
      pool = std::min(*pool, size);
    }
  }
  return pool;
}

Dispatcher::Demand Dispatcher::demand_of(const Kernel &kernel) const {
  const Architecture &limits = m_architecture;
  // A separate AGPR file mirrors the VGPR file's ranges. In a unified one they follow the VGPRs.
  const int vgprs = limits.agpr_file == AgprFile::unified && kernel.agprs > 0
                        ? round_up(kernel.vgprs, 4) + kernel.agprs
                        : std::max(kernel.vgprs, kernel.agprs);
  const int waves = divide_up(kernel.block, limits.wave_size);
  return {.asked = {vgprs, kernel.sgprs, kernel.lds_bytes},
          .waves = waves,
          .vgprs = round_up(vgprs, limits.vgpr_granule),
          .sgprs = round_up(kernel.sgprs, limits.sgpr_granule) + limits.sgpr_reserve,
          .lds_bytes = round_up(kernel.lds_bytes + limits.lds_reserve, limits.lds_granule),
          .barriers = waves > 1 || limits.every_block_takes_a_barrier ? 1 : 0,
          .named_barriers = kernel.barriers,
          .waves_per_engine_per_queue = queue_limit_for(m_description.chip, limits, kernel)};
}

void Dispatcher::empty_the_pools(const Kernel &kernel, int queues) {
  const Architecture &limits = m_architecture;
  for (Simd &simd : m_simds) {
    simd.slots.reset(limits.waves_per_simd);
    simd.vgprs.reset(limits.vgprs_per_simd);
    simd.sgprs.reset(limits.sgprs_per_simd);
  }
  const std::optional<int> lds_pool_bytes = lds_pool_for(kernel, m_demands[0].lds_bytes);
  for (Cu &cu : m_cus) {
    cu.lds.reset(lds_pool_bytes);
    cu.barriers = 0;
    cu.named_barriers = 0;
  }
  for (EngineState &engine : m_engines) {
    engine.waves_by_queue.assign(queues, 0);
  }
}

int Dispatcher::random_simd() { return static_cast<int>(m_random() % m_architecture.simds_per_cu); }

void Dispatcher::rewind() {
  // Where earlier kernels left off matters only to uneven blocks that can lose slots.
  const bool has_a_past = m_description.behaviour.uneven_blocks_need_every_simd;
  for (Cu &cu : m_cus) {
    cu.next_simd = 0;
    cu.last_first_simd = has_a_past ? std::optional{random_simd()} : std::nullopt;
    cu.is_full_for_kernel = {};
  }
  for (EngineState &engine : m_engines) {
    engine.next_cu = 0;
    engine.next_simd = 0;
  }
  for (Dealer &dealer : m_dealers) {
    dealer.turn = 0;
    dealer.threads_in_turn = 0;
  }
}

void Dispatcher::begin(const Kernel &kernel, int queues, const std::vector<bool> &cu_mask) {
  m_architecture = in_mode(m_description.chip.architecture, kernel.mode);
  m_layout = in_mode(m_description.layout, kernel.mode);
  require_within_limits(kernel);
  m_demands[0] = demand_of(kernel);

  lay_out(kernel.mode, cu_mask);
  plan_rounds();
  order_simds();
  empty_the_pools(kernel, queues);
  rewind();

  Block trial;
  if (!place(0, 0, trial)) {
    throw PointRefused(Refuser::runtime,
                       text("an empty {} cannot hold one block", name_of(m_architecture.unit)));
  }
  release(trial);
  rewind();
}

void Dispatcher::add_second(const Kernel &kernel) { m_demands[1] = demand_of(kernel); }

bool Dispatcher::place(int dealer_number, int queue, Block &block) {
  block.queue = queue;
  Dealer &dealer = m_dealers[dealer_number];
  const Behaviour &behaviour = m_description.behaviour;
  const std::size_t tries = behaviour.full_engine_stalls ? 1 : dealer.round.size();
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    const std::size_t turn = (dealer.turn + attempt) % dealer.round.size();
    if (place_in_engine(m_engines[dealer.round[turn]], block)) {
      const int threads_before = attempt == 0 ? dealer.threads_in_turn : 0;
      const int waves = m_demands.at(block.kernel).waves;
      const int threads = threads_before + (waves * m_architecture.wave_size);
      const bool keeps_turn = threads < behaviour.threads_per_turn;
      dealer.turn = keeps_turn ? turn : turn + 1;
      dealer.threads_in_turn = keeps_turn ? threads : 0;
      return true;
    }
  }
  return false;
}

bool Dispatcher::place_in_engine(EngineState &engine, Block &block) {
  const std::optional<int> limit = m_demands.at(block.kernel).waves_per_engine_per_queue;
  if (limit && engine.waves_by_queue[block.queue] + m_demands.at(block.kernel).waves > *limit) {
    return false;
  }
  for (int attempt = 0; attempt < engine.cus; ++attempt) {
    const int cu = engine.first_cu + engine.next_cu;
    engine.next_cu = engine.next_cu + 1 == engine.cus ? 0 : engine.next_cu + 1;
    bool &is_full = m_cus[cu].is_full_for_kernel.at(block.kernel);
    if (!is_full && place_in_cu(cu, block)) {
      return true;
    }
    is_full = true;
  }
  return false;
}

int Dispatcher::usual_first_simd(int cu_number, int kernel) const {
  const Cu &cu = m_cus[cu_number];
  const int pointer = m_engines[cu.engine].next_simd;
  switch (m_description.behaviour.placement) {
  case FirstSimd::fixed:
    return 0;
  case FirstSimd::cdna:
    return cu.last_first_simd == pointer ? m_simd_after[pointer] : pointer;
  case FirstSimd::rdna:
    return m_demands.at(kernel).waves >= m_architecture.simds_per_cu ? 0 : cu.next_simd;
  default:
    return cu.next_simd;
  }
}

std::span<Dispatcher::Simd> Dispatcher::simds_of(int cu) {
  const std::size_t simds = m_architecture.simds_per_cu;
  return std::span{m_simds}.subspan(cu * simds, simds);
}

bool Dispatcher::admits(int cu_number, const Demand &demand) {
  const Cu &cu = m_cus[cu_number];
  const auto is_within = [](int taken, std::optional<int> limit) {
    return !limit || taken <= *limit;
  };
  if (!cu.lds.has_room(demand.lds_bytes) ||
      !is_within(cu.barriers + demand.barriers, m_architecture.barriers_per_cu) ||
      !is_within(cu.named_barriers + demand.named_barriers, m_architecture.named_barriers_per_cu)) {
    return false;
  }
  const int simds = m_architecture.simds_per_cu;
  const bool is_even = demand.waves % simds == 0 || simds % demand.waves == 0;
  if (is_even || !m_description.behaviour.uneven_blocks_need_every_simd) {
    return true;
  }
  const int most_waves = divide_up(demand.waves, simds);
  return std::ranges::all_of(simds_of(cu_number),
                             [&](const Simd &simd) { return simd.has_room(demand, most_waves); });
}

bool Dispatcher::place_on(int cu, int first_simd, Block &block) {
  if (!admits(cu, m_demands.at(block.kernel)) ||
      !take_waves(cu, first_simd, /*may_skip_full_simds=*/false, block)) {
    return false;
  }
  take_the_rest(block);
  return true;
}

bool Dispatcher::place_in_cu(int cu, Block &block) {
  const Demand &demand = m_demands.at(block.kernel);
  const int simds = m_architecture.simds_per_cu;
  const FirstSimd placement = m_description.behaviour.placement;
  const bool is_traced = placement == FirstSimd::cdna || placement == FirstSimd::rdna;
  const bool at_random = placement == FirstSimd::random;
  int first = at_random ? random_simd() : usual_first_simd(cu, block.kernel);
  for (int starts_left = is_traced || at_random ? simds : 1; starts_left > 0; --starts_left) {
    if (place_on(cu, first, block)) {
      return true;
    }
    first = m_simd_after[first];
  }

  // No trace has an uneven block near a limit, so by default none loses a slot.
  const bool pools_simds =
      placement == FirstSimd::ideal || (is_traced && demand.waves % simds != 0);
  if (!pools_simds || !admits(cu, demand) ||
      !take_waves(cu, usual_first_simd(cu, block.kernel), /*may_skip_full_simds=*/true, block)) {
    return false;
  }
  take_the_rest(block);
  return true;
}

bool Dispatcher::take_waves(int cu, int first_simd, bool may_skip_full_simds, Block &block) {
  const Demand &demand = m_demands.at(block.kernel);
  const std::span<Simd> simds = simds_of(cu);
  const std::size_t most_skipped = may_skip_full_simds ? simds.size() - 1 : 0;
  block.cu = cu;
  block.waves.clear();
  std::size_t skipped = 0;
  for (int next = first_simd; std::cmp_less(block.waves.size(), demand.waves);
       next = m_simd_after[next]) {
    if (Simd &simd = simds[next]; simd.has_room(demand)) {
      block.waves.push_back(
          {next, simd.slots.take(1), simd.vgprs.take(demand.vgprs), simd.sgprs.take(demand.sgprs)});
      skipped = 0;
    } else if (++skipped > most_skipped) {
      std::ranges::for_each(block.waves, [&](const Wave &wave) { give_back(block, wave); });
      return false;
    }
  }
  return true;
}

void Dispatcher::take_the_rest(Block &block) {
  Cu &cu = m_cus[block.cu];
  const Demand &demand = m_demands.at(block.kernel);
  block.lds_base = cu.lds.take(demand.lds_bytes);
  block.resident_waves = demand.waves;
  cu.barriers += demand.barriers;
  cu.named_barriers += demand.named_barriers;
  cu.last_first_simd = block.waves.front().simd;
  cu.next_simd = m_simd_after[block.waves.back().simd];
  EngineState &engine = m_engines[cu.engine];
  engine.next_simd = cu.next_simd;
  engine.waves_by_queue[block.queue] += demand.waves;
}

void Dispatcher::give_back(const Block &block, const Wave &wave) {
  const Demand &demand = m_demands.at(block.kernel);
  Simd &simd = simds_of(block.cu)[wave.simd];
  simd.slots.give_back(wave.slot, 1);
  simd.vgprs.give_back(wave.vgpr_base, demand.vgprs);
  simd.sgprs.give_back(wave.sgpr_base, demand.sgprs);
}

void Dispatcher::release_wave(Block &block, std::size_t wave) {
  give_back(block, block.waves[wave]);
  Cu &cu = m_cus[block.cu];
  cu.is_full_for_kernel = {};
  --m_engines[cu.engine].waves_by_queue[block.queue];
  if (--block.resident_waves == 0) {
    const Demand &demand = m_demands.at(block.kernel);
    cu.lds.give_back(block.lds_base, demand.lds_bytes);
    cu.barriers -= demand.barriers;
    cu.named_barriers -= demand.named_barriers;
  }
}

void Dispatcher::release(Block &block) {
  for (std::size_t wave = 0; wave < block.waves.size(); ++wave) {
    release_wave(block, wave);
  }
}

WaveId Dispatcher::id_of(const Block &block, const Wave &wave) const {
  Location location = m_cus[block.cu].location;
  location.simd = wave.simd;
  location.slot = wave.slot;
  return encode(m_layout, location);
}

} // namespace residency::device
