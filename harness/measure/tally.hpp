#pragma once

#include "device/device.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace residency {

/// What the records of one census add up to.
struct Tally {
  struct Cu {
    Location location; ///< Without SIMD and slot.
    int blocks = 0;
    int waves = 0;
  };

  int waves = 0;
  int blocks = 0;
  bool timed_out = false;
  bool saturated = true; ///< Some block of every stream was late.
  bool has_partial_block = false;
  bool has_moved_wave = false;
  bool has_shared_slot = false;
  bool has_split_block = false;
  std::vector<int> waves_by_stream{};
  std::vector<int> waves_by_simd{};
  std::vector<Cu> cus{}; ///< Those that held a wave, in order of location.
  AllocationSeen allocation{};
  std::vector<RawWave> records{};
};

/// Adds up records in one pass. It runs between launches, so it keeps its tables from one to the
/// next.
class Tallier {
public:
  explicit Tallier(const IdLayout &layout);

  /// Throws DeviceError if the records cannot have come from `launch`.
  Tally tally(std::span<const WaveRecord> records, const Launch &launch, int waves_per_block);

private:
  static constexpr unsigned table_bits = 17; // Twice max_records, so a search always ends.

  struct CuState {
    std::uint64_t id = 0;
    int blocks = 0;
    std::array<std::uint64_t, 8> slots_by_simd{};
  };
  struct BlockState {
    std::uint64_t waves_seen = 0;
    std::uint64_t cu_id = 0;
    std::uint32_t cu = 0;
    std::uint32_t census = 0; ///< The entry is empty unless this is the current one.
  };

  std::uint32_t cu_index(std::uint64_t id);
  void collect_cus(Tally &tally);

  IdLayout m_layout;
  std::uint32_t m_census = 0;
  std::vector<std::uint32_t> m_cu_table; ///< One more than an index into m_cus, or 0.
  std::vector<CuState> m_cus;
  std::vector<std::pair<Location, std::uint32_t>> m_cu_order;
  std::vector<BlockState> m_blocks;
};

} // namespace residency
