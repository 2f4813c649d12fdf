#pragma once

#include "device/device.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace residency::measure {

/// What the records of one census add up to.
struct Tally {
  struct Cu {
    device::Location location; ///< Without SIMD and slot.
    int blocks = 0;
    int waves = 0;
  };

  /// The first of two kernels. The other figures are of both, but for `saturated`.
  struct First {
    int waves = 0;
    int blocks = 0;
    std::vector<int> waves_by_simd{};
    std::vector<Cu> cus{};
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
  std::optional<First> first{};
};

/// Adds up records in one pass. It runs between launches, so it keeps its tables from one to the
/// next.
class Tallier {
public:
  explicit Tallier(const device::IdLayout &layout);

  /// Throws DeviceError if the records cannot have come from `launch`.
  Tally tally(const device::Census &census, const device::Launch &launch,
              const DeviceIdentity &device);

private:
  /// Only IDs that are not credible can name more CUs. Those past it are lumped together.
  static constexpr std::size_t most_cus = (2 * max_chip_cus) + 2;
  static constexpr unsigned table_bits = 14;

  /// Every layout has its SIMD and slot in the low ten bits, so those number a CU's slots.
  static constexpr unsigned slots_per_cu = 1024;
  static constexpr unsigned words_per_cu = slots_per_cu / 64;

  /// Both are zero if every block is whole and on one CU.
  struct Unmatched {
    std::uint64_t waves = 0;
    std::uint64_t cus = 0;
  };

  std::uint32_t find_or_add_cu(std::uint64_t id);
  Unmatched take_slots(std::span<const WaveRecord> records, int waves_per_block);
  void add_kernel(std::span<const WaveRecord> records, int waves_per_block, Tally &tally);
  void count_slots(Tally &tally, int waves_per_block);

  device::IdLayout m_layout;
  std::uint64_t m_cu_mask;
  std::vector<std::uint16_t> m_cu_table; ///< Hashed by ID: an index into m_cu_ids, or 0.
  std::vector<std::uint64_t> m_cu_ids;   ///< The first is no ID, and stands for an empty entry.
  std::vector<std::pair<device::Location, std::size_t>> m_cu_order;
  std::vector<std::uint64_t> m_taken_slots;
  std::vector<std::array<std::uint64_t, words_per_cu>> m_slots_of_simd;
};

} // namespace residency::measure
