#include "device/sim/simulator.hpp"

#include "kernels/counter.hpp"
#include "util/rounding.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace residency::device {
namespace {

Word size_bits(const SizeField &size, int amount) {
  if (size.unit == 0) {
    return 0;
  }
  return static_cast<Word>(size.field.holding(divide_up(amount, size.unit) - size.bias));
}

} // namespace

Simulator::Simulator(SimDescription description)
    : m_dispatcher(std::move(description)), m_random(m_dispatcher.description().behaviour.seed) {}

bool Simulator::chance(int percent) { return std::cmp_less(m_random() % 100, percent); }

void Simulator::begin(const SimLaunch &launch, int streams) {
  const int queues = std::min(streams, launch.queues);
  m_dispatcher.begin(launch.kernel, queues + 1, launch.cu_mask); // One is for a second kernel.
  m_streams.clear();
  for (long stream = 0; stream < streams; ++stream) {
    add_stream(0, launch.grid, stream * description().behaviour.polls_between_streams);
  }
  m_queues.clear();
  for (int queue = 0; queue < queues; ++queue) {
    m_queues.push_back(queue_for(queue));
  }
  m_tick = 0;
  m_paused_until_tick = 0;
  m_blocks_until_pause = chance(description().behaviour.pause_percent)
                             ? 1 + static_cast<int>(m_random() % launch.grid)
                             : 0;
  m_is_draining = false;
}

void Simulator::add_stream(int kernel, int grid, long first_tick) {
  // On a gfx1100 these registers were seen to hold the request, and not the allocation.
  const IdLayout &layout = description().layout;
  const AllocationSeen &sizes = m_dispatcher.request(kernel);
  m_streams.push_back(
      {.kernel = kernel,
       .grid = grid,
       .first_tick = first_tick,
       .gpr_register = size_bits(layout.vgprs, sizes.vgprs) | size_bits(layout.sgprs, sizes.sgprs),
       .lds_register = size_bits(layout.lds, sizes.lds_bytes)});
}

bool Simulator::is_done() const {
  return std::ranges::all_of(m_queues, [](const Queue &queue) { return queue.grid == 0; });
}

Simulator::Queue Simulator::queue_for(int stream) const {
  const int grid = stream < std::ssize(m_streams) ? m_streams[stream].grid : 0;
  Queue queue{.stream = stream, .grid = grid, .blocks_left = grid};
  for (int dealer = 0; dealer < m_dispatcher.dealers(); ++dealer) {
    queue.shares.push_back({dealer});
  }
  return queue;
}

bool Simulator::may_dispatch(const Queue &queue) const {
  return m_is_draining || (m_tick >= m_paused_until_tick &&
                           m_tick % description().behaviour.polls_per_dispatch == 0 &&
                           m_tick >= m_streams[queue.stream].first_tick);
}

bool Simulator::has_block_to_place(const Queue &queue, const Share &share) {
  return share.next_block < queue.grid && !share.is_blocked;
}

template <class Start> bool Simulator::dispatch_block(int queue, int dealer, Start start_wave) {
  if (m_free_blocks.empty()) {
    m_free_blocks.push_back(static_cast<int>(m_blocks.size()));
    m_blocks.emplace_back();
  }
  const int index = m_free_blocks.back();
  Block &block = m_blocks[index];
  Share &share = m_queues[queue].shares[dealer];
  const Stream &stream = m_streams[m_queues[queue].stream];
  block.placed.kernel = stream.kernel;
  if (!m_dispatcher.place(dealer, queue, block.placed)) {
    share.is_blocked = true;
    m_any_is_blocked = true;
    return false;
  }
  for (Queue &other : m_queues) {
    other.shares[dealer].is_blocked = false; // The turn may have moved to an engine with room.
  }
  m_free_blocks.pop_back();
  block.stream = m_queues[queue].stream;
  block.index = std::exchange(share.next_block, share.next_block + m_dispatcher.dealers());
  block.live_waves = static_cast<int>(block.placed.waves.size());
  block.is_saved = false;
  if (--m_blocks_until_pause == 0) {
    m_paused_until_tick = m_tick + description().behaviour.pause_polls;
  }
  for (Word wave = 0; wave < block.placed.waves.size(); ++wave) {
    const WaveId id = m_dispatcher.id_of(block.placed, block.placed.waves[wave]);
    start_wave(Wave{{static_cast<Word>(block.index), wave, id, static_cast<Word>(queue),
                     stream.gpr_register, stream.lds_register},
                    index});
  }
  return true;
}

template <class Start> void Simulator::dispatch(Start start_wave) {
  const int rounds = description().behaviour.blocks_per_poll;
  bool any_placed = true;
  for (int round = 0; round < rounds && std::exchange(any_placed, false); ++round) {
    for (int number = 0; std::cmp_less(number, m_queues.size()); ++number) {
      for (int dealer = 0; dealer < m_dispatcher.dealers(); ++dealer) {
        const Queue &queue = m_queues[number];
        if (has_block_to_place(queue, queue.shares[dealer]) && may_dispatch(queue) &&
            dispatch_block(number, dealer, start_wave)) {
          any_placed = true;
        }
      }
    }
  }
}

void Simulator::unblock_queues() {
  if (!std::exchange(m_any_is_blocked, false)) {
    return;
  }
  for (Queue &queue : m_queues) {
    for (Share &share : queue.shares) {
      share.is_blocked = false;
    }
  }
}

void Simulator::leave(const Wave &wave) {
  Block &block = m_blocks[wave.block];
  if (!block.is_saved) {
    m_dispatcher.release_wave(block.placed, wave.intrinsics.wave_index);
  }
  unblock_queues();
  if (--block.live_waves > 0) {
    return;
  }
  m_free_blocks.push_back(wave.block);
  Queue &queue = m_queues[block.placed.queue];
  if (--queue.blocks_left == 0) {
    queue = queue_for(queue.stream + static_cast<int>(m_queues.size()));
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

void Simulator::arrive(Wave wave) {
  if (!census_arrive(wave.intrinsics, m_streams[m_blocks[wave.block].stream].census, wave.state)) {
    leave(wave);
  } else if (wave.state.ticket == no_ticket) {
    m_departing.push_back(wave);
  } else {
    m_waiting.push_back(wave);
  }
}

bool Simulator::polls_and_leaves(Wave &wave) {
  const CensusArguments &arguments = m_streams[m_blocks[wave.block].stream].census;
  const bool leaves = !census_poll(wave.intrinsics, arguments, wave.state);
  if (leaves) {
    leave(wave);
  }
  return leaves;
}

void Simulator::poll_each(std::vector<Wave> &waves, std::size_t first) {
  auto kept = waves.begin() + static_cast<std::ptrdiff_t>(first);
  for (auto wave = kept; wave != waves.end(); ++wave) {
    if (!polls_and_leaves(*wave)) {
      *kept++ = *wave;
    }
  }
  waves.erase(kept, waves.end());
}

void Simulator::census_tick() {
  const long stagger = description().behaviour.polls_between_waves;
  dispatch([&](const Wave &wave) {
    if (stagger == 0) {
      arrive(wave);
    } else {
      m_starting.emplace(m_tick + (stagger * wave.intrinsics.wave_index), wave);
    }
  });
  while (!m_starting.empty() && (m_is_draining || m_starting.begin()->first <= m_tick)) {
    arrive(m_starting.extract(m_starting.begin()).mapped());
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
    poll_each(m_waiting, m_is_draining ? 0 : 1);
  }
  // Departing waves all wait for the same thing.
  if (!m_departing.empty() && polls_and_leaves(m_departing.back())) {
    m_departing.pop_back();
    poll_each(m_departing, 0);
  }
  ++m_tick;
}

void Simulator::census(const SimLaunch &launch, std::span<const CensusArguments> arguments) {
  begin(launch, static_cast<int>(arguments.size()));
  for (std::size_t stream = 0; stream < arguments.size(); ++stream) {
    m_streams[stream].census = arguments[stream];
  }
  while (!is_done()) {
    census_tick();
  }
}

void Simulator::seat_first(const SimLaunch &launch, const CensusArguments &arguments) {
  begin(launch, 1);
  m_streams.front().census = arguments;
  while (!is_done() && arguments.mailbox->seated_epoch != arguments.epoch) {
    census_tick();
  }
}

void Simulator::census_beside(const SimLaunch &launch, const CensusArguments &arguments) {
  m_dispatcher.add_second(launch.kernel);
  add_stream(1, launch.grid, m_tick + description().behaviour.polls_between_streams);
  m_streams.back().census = arguments;
  if (launch.queues > 1) {
    m_queues.push_back(queue_for(1));
  } else if (is_done()) {
    m_queues.front() = queue_for(1);
  }
  while (!is_done()) {
    census_tick();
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
      return std::ranges::none_of(
          queue.shares, [&](const Share &share) { return has_block_to_place(queue, share); });
    });
    m_tick = nothing_to_place && !sleeping.empty() ? sleeping.front().due_tick : m_tick + 1;
  }
}

} // namespace residency::device
