#pragma once

#include "device/host_wave.hpp"
#include "device/sim/dispatcher.hpp"
#include "kernels/census.hpp"

#include <map>
#include <span>

namespace residency::device {

/// One kernel on some streams.
struct SimLaunch {
  Kernel kernel;
  int grid = 0;
  int queues = 1; ///< Streams that share a queue run in turn.
  std::vector<bool> cu_mask{};
};

/// Steps the real probe source, wave by wave, on what the dispatcher hands out. A tick is one poll.
class Simulator {
public:
  explicit Simulator(SimDescription description);

  /// Each runs one stream for each of `arguments`, to the end. They throw PointRefused.
  void census(const SimLaunch &launch, std::span<const CensusArguments> arguments);
  void counter(const SimLaunch &launch, std::span<const CounterArguments> arguments);

  /// Starts a census with the first of two kernels, and runs it until that is resident or has given
  /// up. Throws PointRefused.
  void seat_first(const SimLaunch &launch, const CensusArguments &arguments);

  /// Runs that census to its end, with the second kernel on another stream. An empty CU must be
  /// known to hold one of its blocks.
  void census_beside(const SimLaunch &launch, const CensusArguments &arguments);

  /// Throws PointRefused if an empty CU cannot hold one block. No census may be under way.
  void require_fit(const SimLaunch &launch) {
    m_dispatcher.begin(launch.kernel, 1, launch.cu_mask);
  }

  [[nodiscard]] const SimDescription &description() const { return m_dispatcher.description(); }

private:
  /// The blocks of one queue that go to one dealer.
  struct Share {
    int next_block = 0;
    bool is_blocked = false; ///< It found no room, and nothing has changed since.
  };
  struct Stream {
    int kernel = 0;
    int grid = 0;
    long first_tick = 0;
    Word gpr_register = 0;
    Word lds_register = 0;
    CensusArguments census{};
  };
  struct Queue {
    int stream = 0;
    int grid = 0;
    int blocks_left = 0; ///< That have not ended.
    std::vector<Share> shares{};
  };
  struct Block {
    Dispatcher::Block placed;
    int stream = 0;
    int index = 0;
    int live_waves = 0;
    bool is_saved = false; ///< Preempted, so it holds nothing.
  };
  struct Wave {
    HostWave intrinsics;
    int block = 0;
    long due_tick = 0;
    CensusState state{};
  };

  void begin(const SimLaunch &launch, int streams);
  void add_stream(int kernel, int grid, long first_tick);
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] Queue queue_for(int stream) const;
  [[nodiscard]] bool may_dispatch(const Queue &queue) const;
  [[nodiscard]] static bool has_block_to_place(const Queue &queue, const Share &share);
  template <class Start> bool dispatch_block(int queue, int dealer, Start start_wave);
  template <class Start> void dispatch(Start start_wave);
  void census_tick();
  void arrive(Wave wave);
  bool polls_and_leaves(Wave &wave);
  void poll_each(std::vector<Wave> &waves, std::size_t first);
  void leave(const Wave &wave);
  void unblock_queues();
  void disturb();
  bool chance(int percent);

  Dispatcher m_dispatcher;
  std::minstd_rand m_random;
  std::vector<Stream> m_streams;
  long m_tick = 0;
  long m_paused_until_tick = 0;
  int m_blocks_until_pause = 0;
  bool m_any_is_blocked = false;
  bool m_is_draining = false; ///< The count is closed, so delays would only waste time.

  std::vector<Queue> m_queues;
  std::vector<Block> m_blocks;
  std::vector<int> m_free_blocks;
  std::multimap<long, Wave> m_starting; ///< Placed, and yet to arrive, by tick.
  std::vector<Wave> m_waiting;          ///< The closer is the first.
  std::vector<Wave> m_departing;
};

} // namespace residency::device
