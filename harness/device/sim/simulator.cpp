#include "device/sim/simulator.hpp"

#include "kernels/counter.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace residency::device {
namespace {

Word size_bits(const SizeField &size, int amount) {
  return size.unit == 0 ? 0
                        : static_cast<Word>(size.field.holding((amount / size.unit) - size.bias));
}

} // namespace

Simulator::Simulator(SimDescription description)
    : m_dispatcher(std::move(description)), m_random(m_dispatcher.description().behaviour.seed) {}

bool Simulator::chance(int percent) { return std::cmp_less(m_random() % 100, percent); }

void Simulator::begin(const SimLaunch &launch, int streams) {
  m_queues.assign(std::min(streams, launch.queues), {});
  for (int queue = 0; std::cmp_less(queue, m_queues.size()); ++queue) {
    m_queues[queue].stream = queue;
  }
  m_dispatcher.begin(launch.kernel, static_cast<int>(m_queues.size()), launch.cu_mask);
  m_grid = launch.grid;
  m_streams = streams;
  m_tick = 0;
  m_paused_until_tick = 0;
  m_blocks_until_pause = chance(description().behaviour.pause_percent)
                             ? 1 + static_cast<int>(m_random() % launch.grid)
                             : 0;
  m_is_draining = false;

  const IdLayout &layout = description().layout;
  const AllocationSeen &sizes = m_dispatcher.allocation();
  m_gpr_register = size_bits(layout.vgprs, sizes.vgprs) | size_bits(layout.sgprs, sizes.sgprs);
  m_lds_register = size_bits(layout.lds, sizes.lds_bytes);
}

bool Simulator::is_done() const {
  return std::ranges::all_of(m_queues,
                             [&](const Queue &queue) { return queue.stream >= m_streams; });
}

bool Simulator::may_dispatch(const Queue &queue) const {
  const Behaviour &behaviour = description().behaviour;
  return queue.stream < m_streams && queue.next_block < m_grid && !queue.is_blocked &&
         (m_is_draining ||
          (m_tick >= m_paused_until_tick && m_tick % behaviour.polls_per_dispatch == 0 &&
           m_tick >= static_cast<long>(queue.stream) * behaviour.polls_between_streams));
}

template <class Start> void Simulator::dispatch(Start start_wave) {
  const Behaviour &behaviour = description().behaviour;
  bool any_placed = true;
  for (int round = 0; round < behaviour.blocks_per_poll && std::exchange(any_placed, false);
       ++round) {
    for (int number = 0; std::cmp_less(number, m_queues.size()); ++number) {
      Queue &queue = m_queues[number];
      if (!may_dispatch(queue)) {
        continue;
      }
      if (m_free_blocks.empty()) {
        m_free_blocks.push_back(static_cast<int>(m_blocks.size()));
        m_blocks.emplace_back();
      }
      const int index = m_free_blocks.back();
      Block &block = m_blocks[index];
      queue.is_blocked = !m_dispatcher.place(number, block.placed);
      if (queue.is_blocked) {
        continue;
      }
      any_placed = true;
      m_free_blocks.pop_back();
      ++queue.live_blocks;
      block.stream = queue.stream;
      block.index = queue.next_block++;
      block.live_waves = static_cast<int>(block.placed.waves.size());
      block.is_saved = false;
      if (--m_blocks_until_pause == 0) {
        m_paused_until_tick = m_tick + behaviour.pause_polls;
      }
      for (Word wave = 0; wave < block.placed.waves.size(); ++wave) {
        start_wave(Wave{{static_cast<Word>(block.index), wave,
                         m_dispatcher.id_of(block.placed, block.placed.waves[wave]),
                         static_cast<Word>(number), m_gpr_register, m_lds_register},
                        index});
      }
    }
  }
}

void Simulator::unblock_queues() {
  for (Queue &queue : m_queues) {
    queue.is_blocked = false;
  }
}

void Simulator::leave(const Wave &wave) {
  Block &block = m_blocks[wave.block];
  if (--block.live_waves > 0) {
    return;
  }
  if (!block.is_saved) {
    m_dispatcher.release(block.placed);
  }
  m_free_blocks.push_back(wave.block);
  unblock_queues();
  Queue &queue = m_queues[block.placed.queue];
  if (--queue.live_blocks == 0 && queue.next_block == m_grid) {
    queue = {queue.stream + static_cast<int>(m_queues.size())};
  }
}

void Simulator::disturb() {
  const Behaviour &behaviour = description().behaviour;
  const auto next_slot = static_cast<Word>(description().layout.slot.holding(1));
  if (chance(behaviour.preempt_percent)) {
    for (Wave &wave : m_waiting) {
      wave.intrinsics.place.place ^= next_slot;
      if (Block &block = m_blocks[wave.block]; !std::exchange(block.is_saved, true)) {
        m_dispatcher.release(block.placed);
      }
    }
    unblock_queues();
  } else if (chance(behaviour.move_percent)) {
    m_waiting[m_random() % m_waiting.size()].intrinsics.place.place ^= next_slot;
  }
}

void Simulator::census(const SimLaunch &launch, std::span<const CensusArguments> arguments) {
  begin(launch, static_cast<int>(arguments.size()));
  const auto arguments_of = [&](const Wave &wave) -> const CensusArguments & {
    return arguments[m_blocks[wave.block].stream];
  };
  const auto arrive = [&](Wave wave) {
    if (census_arrive(wave.intrinsics, arguments_of(wave), wave.state)) {
      m_waiting.push_back(wave);
    } else {
      leave(wave);
    }
  };
  const auto polls_and_leaves = [&](Wave &wave) {
    const bool leaves = !census_poll(wave.intrinsics, arguments_of(wave), wave.state);
    if (leaves) {
      leave(wave);
    }
    return leaves;
  };

  const long stagger = description().behaviour.polls_between_waves;
  std::multimap<long, Wave> starting;
  for (; !is_done(); ++m_tick) {
    dispatch([&](const Wave &wave) {
      if (stagger == 0) {
        arrive(wave);
      } else {
        starting.emplace(m_tick + (stagger * wave.intrinsics.wave_index), wave);
      }
    });
    while (!starting.empty() && (m_is_draining || starting.begin()->first <= m_tick)) {
      arrive(starting.extract(starting.begin()).mapped());
    }
    if (m_tick == 0) {
      disturb();
    }
    // The closer, which arrived first, polls on every tick. The others need only a few turns to
    // show that they keep waiting.
    if (!m_is_draining && polls_and_leaves(m_waiting.front())) {
      m_waiting.erase(m_waiting.begin());
      m_is_draining = true;
    }
    if (m_is_draining || m_tick == 1 || m_tick % 1024 == 1023) {
      const auto first = m_waiting.begin() + (m_is_draining ? 0 : 1);
      auto kept = first;
      for (auto wave = first; wave != m_waiting.end(); ++wave) {
        if (!polls_and_leaves(*wave)) {
          *kept++ = *wave;
        }
      }
      m_waiting.erase(kept, m_waiting.end());
    }
  }
}

void Simulator::counter(const SimLaunch &launch, std::span<const CounterArguments> arguments) {
  begin(launch, static_cast<int>(arguments.size()));
  CounterTotals &totals = *arguments.front().totals;
  // A long sleep lasts about four polls.
  const long sleep_ticks = 4L * arguments.front().sleeps;
  std::deque<Wave> sleeping;
  while (!is_done()) {
    dispatch([&](Wave wave) {
      counter_arrive(wave.intrinsics, totals);
      wave.due_tick = m_tick + sleep_ticks;
      sleeping.push_back(wave);
    });
    for (; !sleeping.empty() && sleeping.front().due_tick <= m_tick; sleeping.pop_front()) {
      counter_leave(sleeping.front().intrinsics, totals);
      leave(sleeping.front());
    }
    const bool nothing_to_place = std::ranges::all_of(m_queues, [&](const Queue &queue) {
      return queue.is_blocked || queue.next_block == m_grid || queue.stream >= m_streams;
    });
    m_tick = nothing_to_place && !sleeping.empty() ? sleeping.front().due_tick : m_tick + 1;
  }
}

} // namespace residency::device
