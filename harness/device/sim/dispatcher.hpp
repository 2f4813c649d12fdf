#pragma once

#include "device/sim/description.hpp"
#include "device/sim/range_pool.hpp"

#include <array>
#include <random>
#include <span>
#include <vector>

namespace residency::device {

/// Hands out a simulated chip's slots, register ranges, LDS ranges and barriers, one by one. It
/// never works out how many fit: that is the model's job, and the two must be able to disagree.
class Dispatcher {
public:
  struct Wave {
    int simd = 0; ///< In its CU.
    int slot = 0;
    int vgpr_base = 0;
    int sgpr_base = 0;
  };
  struct Block {
    int cu = 0; ///< In the whole chip.
    int queue = 0;
    int kernel = 0; ///< 1 for the second of two.
    int lds_base = 0;
    int resident_waves = 0;
    std::vector<Wave> waves;
  };

  explicit Dispatcher(SimDescription description);

  /// Empties the chip for one kernel. Throws PointRefused if an empty CU cannot hold one block.
  /// `cu_mask` has a flag for each CU in the order that blocks first reach them, or is empty.
  void begin(const Kernel &kernel, int queues, const std::vector<bool> &cu_mask = {});

  /// Makes this kernel 1, in the first one's mode. An empty CU must be known to hold one block.
  void add_second(const Kernel &kernel);

  /// Block N goes to dealer N modulo this, which deals it to one of its own engines.
  [[nodiscard]] int dealers() const { return static_cast<int>(m_dealers.size()); }

  /// Each fills in `block`, whose kernel is set, unless there is no room for it.
  bool place(int dealer, int queue, Block &block);
  bool place_on(int cu, int first_simd, Block &block);

  /// Where the next block on this CU starts, if there is room.
  [[nodiscard]] int usual_first_simd(int cu, int kernel = 0) const;

  /// Slots and registers come free wave by wave, and LDS with a block's last wave.
  void release_wave(Block &block, std::size_t wave);
  void release(Block &block);

  [[nodiscard]] WaveId id_of(const Block &block, const Wave &wave) const;

  /// What the kernel asked for, before any granule or reserve.
  [[nodiscard]] const AllocationSeen &request(int kernel) const {
    return m_demands.at(kernel).asked;
  }
  [[nodiscard]] const SimDescription &description() const { return m_description; }

private:
  /// What one block of a kernel takes.
  struct Demand {
    AllocationSeen asked;
    int waves = 0;
    int vgprs = 0; ///< For each wave, as are the SGPRs.
    int sgprs = 0;
    int lds_bytes = 0;
    int barriers = 0;
    int named_barriers = 0;
    std::optional<int> waves_per_engine_per_queue{};
  };
  struct Simd {
    RangePool slots;
    RangePool vgprs;
    RangePool sgprs;
    [[nodiscard]] bool has_room(const Demand &demand, int waves = 1) const {
      return slots.has_room(1, waves) && vgprs.has_room(demand.vgprs, waves) &&
             sgprs.has_room(demand.sgprs, waves);
    }
  };
  struct Cu {
    Location location;
    int engine = 0;
    RangePool lds{};
    int barriers = 0; ///< Those taken, as are the named ones.
    int named_barriers = 0;
    int next_simd = 0;
    std::optional<int> last_first_simd{};
    std::array<bool, 2> is_full_for_kernel{};
  };
  struct EngineState {
    int first_cu = 0;
    int cus = 0;
    int next_cu = 0;
    int next_simd = 0;
    std::vector<int> waves_by_queue{};
  };
  struct Dealer {
    std::vector<int> round{}; ///< The engine that has each turn.
    std::size_t turn = 0;
    int threads_in_turn = 0;
  };

  void require_within_limits(const Kernel &kernel) const;
  void lay_out(Mode mode, const std::vector<bool> &cu_mask);
  void plan_rounds();
  void order_simds();
  [[nodiscard]] std::optional<int> lds_pool_for(const Kernel &kernel, int block_bytes) const;
  [[nodiscard]] Demand demand_of(const Kernel &kernel) const;
  void empty_the_pools(const Kernel &kernel, int queues);
  void rewind();
  int random_simd();

  bool place_in_engine(EngineState &engine, Block &block);
  bool place_in_cu(int cu, Block &block);
  bool admits(int cu, const Demand &demand);
  bool take_waves(int cu, int first_simd, bool may_skip_full_simds, Block &block);
  void take_the_rest(Block &block);
  void give_back(const Block &block, const Wave &wave);
  std::span<Simd> simds_of(int cu);

  SimDescription m_description;
  Architecture m_architecture;
  IdLayout m_layout;
  std::array<Demand, 2> m_demands;
  std::vector<Dealer> m_dealers;
  std::vector<EngineState> m_engines; ///< Round the dies first, and then round each die's engines.
  std::vector<Cu> m_cus;
  std::vector<Simd> m_simds;
  std::vector<int> m_simd_after; ///< Which takes the wave after each SIMD's.
  std::minstd_rand m_random;
};

} // namespace residency::device
