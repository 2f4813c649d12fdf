#pragma once

#include "device/sim/description.hpp"

#include <random>
#include <vector>

namespace residency::device {

/// Hands out a simulated chip's slots, register ranges, LDS ranges and barriers, one by one. It
/// never works out how many fit: that is the model's job, and the two must be able to disagree.
class Dispatcher {
public:
  struct Wave {
    int simd = 0; ///< In the whole chip.
    int slot = 0;
    int vgpr_base = 0;
    int sgpr_base = 0;
  };
  struct Block {
    int cu = 0;
    int queue = 0;
    int lds_base = 0;
    std::vector<Wave> waves;
  };

  explicit Dispatcher(SimDescription description);

  /// Empties the chip for one kernel. Throws PointRefused if an empty CU cannot hold one block.
  /// `cu_mask` has a flag for each CU in the order that blocks first reach them, or is empty.
  void begin(const Kernel &kernel, int queues, const std::vector<bool> &cu_mask = {});

  /// Fills in `block`, unless there is no room for it.
  bool place(int queue, Block &block);
  void release(const Block &block);

  [[nodiscard]] WaveId id_of(const Block &block, const Wave &wave) const;
  [[nodiscard]] const AllocationSeen &allocation() const { return m_sizes; }
  [[nodiscard]] const SimDescription &description() const { return m_description; }

private:
  /// Ranges of one size. With no capacity, it never runs out.
  class Pool {
  public:
    void reset(std::optional<int> capacity, int range_size);
    [[nodiscard]] bool has_room() const;
    int take();
    void give_back(int base) { m_freed.push_back(base); }

  private:
    int m_capacity = 0;
    int m_range_size = 0;
    int m_first_unused = 0;
    std::vector<int> m_freed;
  };
  struct Simd {
    Pool slots;
    Pool vgprs;
    Pool sgprs;
    [[nodiscard]] bool has_room() const {
      return slots.has_room() && vgprs.has_room() && sgprs.has_room();
    }
  };
  struct Cu {
    Location location;
    int engine = 0;
    Pool lds{};
    Pool barriers{};
    int next_simd = 0;
    bool is_full = false;
  };
  struct EngineState {
    int first_cu = 0;
    int cus = 0;
    int next_cu = 0;
    std::vector<int> waves_by_queue{};
  };

  /// Whose turn it is, for one queue.
  struct Turn {
    std::size_t engine = 0;
    int threads_taken = 0;
  };

  void lay_out(Mode mode, const std::vector<bool> &cu_mask);
  bool place_in_engine(EngineState &engine, Block &block);
  bool place_in_cu(Cu &cu, Block &block);
  bool place_waves(int first_simd, Block &block);
  void release_waves(const Block &block);

  SimDescription m_description;
  Architecture m_architecture;
  IdLayout m_layout;
  AllocationSeen m_sizes;
  int m_waves_per_block = 0;
  std::vector<EngineState> m_engines; ///< In the order that blocks go round them.
  std::vector<Cu> m_cus;
  std::vector<Simd> m_simds;
  std::vector<Turn> m_turn_by_queue;
  std::minstd_rand m_random;
};

} // namespace residency::device
