#include "device/sim/dispatcher.hpp"

#include "device/device.hpp"
#include "util/text.hpp"

#include <utility>

namespace residency::device {

void Dispatcher::Pool::reset(std::optional<int> capacity, int range_size) {
  m_capacity = capacity.value_or(0);
  m_range_size = capacity ? range_size : 0;
  m_first_unused = 0;
  m_freed.clear();
}

bool Dispatcher::Pool::has_room() const {
  return !m_freed.empty() || m_first_unused + m_range_size <= m_capacity;
}

int Dispatcher::Pool::take() {
  if (m_freed.empty()) {
    return std::exchange(m_first_unused, m_first_unused + m_range_size);
  }
  const int base = m_freed.back();
  m_freed.pop_back();
  return base;
}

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

void Dispatcher::begin(const Kernel &kernel, int queues, const std::vector<bool> &cu_mask) {
  m_architecture = in_mode(m_description.chip.architecture, kernel.mode);
  m_layout = in_mode(m_description.layout, kernel.mode);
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
  // A separate AGPR file mirrors the VGPR file's ranges. In a unified one they follow the VGPRs.
  const int vgprs = limits.agpr_file == AgprFile::unified && kernel.agprs > 0
                        ? round_up(kernel.vgprs, 4) + kernel.agprs
                        : std::max(kernel.vgprs, kernel.agprs);
  m_sizes = {round_up(vgprs, limits.vgpr_granule),
             round_up(kernel.sgprs, limits.sgpr_granule) + limits.sgpr_reserve,
             round_up(kernel.lds_bytes + limits.lds_reserve, limits.lds_granule)};
  m_waves_per_block = divide_up(kernel.block, limits.wave_size);

  lay_out(kernel.mode, cu_mask);
  for (Simd &simd : m_simds) {
    simd.slots.reset(limits.waves_per_simd, 1);
    simd.vgprs.reset(limits.vgprs_per_simd, m_sizes.vgprs);
    simd.sgprs.reset(limits.sgprs_per_simd, m_sizes.sgprs);
  }
  const bool takes_barrier = m_waves_per_block > 1 || limits.every_block_takes_a_barrier;
  for (Cu &cu : m_cus) {
    cu.lds.reset(limits.lds_per_cu, m_sizes.lds_bytes);
    cu.barriers.reset(limits.barriers_per_cu, takes_barrier ? 1 : 0);
    cu.next_simd = 0;
    cu.is_full = false;
  }
  for (EngineState &engine : m_engines) {
    engine.waves_by_queue.assign(queues, 0);
  }
  m_turn_by_queue.assign(queues, {});

  Block trial;
  if (!place(0, trial)) {
    throw PointRefused(Refuser::runtime,
                       text("an empty {} cannot hold one block", name_of(limits.unit)));
  }
  release(trial);
  m_turn_by_queue[0] = {};
  m_engines[0].next_cu = 0;
  m_cus[0].next_simd = 0;
}

bool Dispatcher::place(int queue, Block &block) {
  block.queue = queue;
  Turn &turn = m_turn_by_queue[queue];
  const Behaviour &behaviour = m_description.behaviour;
  const std::size_t tries = behaviour.full_engine_stalls ? 1 : m_engines.size();
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    const std::size_t engine = (turn.engine + attempt) % m_engines.size();
    if (place_in_engine(m_engines[engine], block)) {
      const int taken_before = attempt == 0 ? turn.threads_taken : 0;
      const int taken = taken_before + (m_waves_per_block * m_architecture.wave_size);
      turn = taken < behaviour.threads_per_turn ? Turn{engine, taken} : Turn{engine + 1, 0};
      return true;
    }
  }
  return false;
}

bool Dispatcher::place_in_engine(EngineState &engine, Block &block) {
  int &waves = engine.waves_by_queue[block.queue];
  const std::optional<int> limit = m_architecture.waves_per_engine_per_queue;
  if (limit && waves + m_waves_per_block > *limit) {
    return false;
  }
  for (int attempt = 0; attempt < engine.cus; ++attempt) {
    block.cu = engine.first_cu + engine.next_cu;
    engine.next_cu = engine.next_cu + 1 == engine.cus ? 0 : engine.next_cu + 1;
    Cu &cu = m_cus[block.cu];
    cu.is_full = cu.is_full || !place_in_cu(cu, block);
    if (!cu.is_full) {
      waves += m_waves_per_block;
      return true;
    }
  }
  return false;
}

bool Dispatcher::place_in_cu(Cu &cu, Block &block) {
  if (!cu.lds.has_room() || !cu.barriers.has_room()) {
    return false;
  }
  const int simds = m_architecture.simds_per_cu;
  const Placement placement = m_description.behaviour.placement;
  const bool at_random = placement == Placement::random;
  const int usual_first = placement == Placement::fixed ? 0 : cu.next_simd;
  const int first = at_random ? static_cast<int>(m_random() % simds) : usual_first;
  for (int attempt = 0; attempt < (at_random ? simds : 1); ++attempt) {
    if (place_waves((first + attempt) % simds, block)) {
      cu.next_simd = (block.waves.back().simd + 1) % simds;
      block.lds_base = cu.lds.take();
      cu.barriers.take();
      return true;
    }
  }
  return false;
}

bool Dispatcher::place_waves(int first_simd, Block &block) {
  const int simds = m_architecture.simds_per_cu;
  const int may_skip = m_description.behaviour.placement == Placement::ideal ? simds - 1 : 0;
  block.waves.clear();
  for (int next = first_simd, skipped = 0; std::cmp_less(block.waves.size(), m_waves_per_block);
       next = next + 1 == simds ? 0 : next + 1) {
    const int index = (block.cu * simds) + next;
    if (Simd &simd = m_simds[index]; simd.has_room()) {
      block.waves.push_back({index, simd.slots.take(), simd.vgprs.take(), simd.sgprs.take()});
      skipped = 0;
    } else if (++skipped > may_skip) {
      release_waves(block);
      return false;
    }
  }
  return true;
}

void Dispatcher::release_waves(const Block &block) {
  for (const Wave &wave : block.waves) {
    Simd &simd = m_simds[wave.simd];
    simd.slots.give_back(wave.slot);
    simd.vgprs.give_back(wave.vgpr_base);
    simd.sgprs.give_back(wave.sgpr_base);
  }
}

void Dispatcher::release(const Block &block) {
  release_waves(block);
  Cu &cu = m_cus[block.cu];
  cu.lds.give_back(block.lds_base);
  cu.barriers.give_back(0);
  cu.is_full = false;
  m_engines[cu.engine].waves_by_queue[block.queue] -= m_waves_per_block;
}

WaveId Dispatcher::id_of(const Block &block, const Wave &wave) const {
  Location location = m_cus[block.cu].location;
  location.simd = wave.simd - (block.cu * m_architecture.simds_per_cu);
  location.slot = wave.slot;
  return encode(m_layout, location);
}

} // namespace residency::device
