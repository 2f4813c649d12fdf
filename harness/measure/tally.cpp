#include "measure/tally.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace residency {
namespace {

[[noreturn]] void reject_records(std::string_view why) {
  throw DeviceError(
      text("the device returned records that cannot be right: {}. Its memory or driver "
           "may be faulty; run `residency selftest` and report the output",
           why));
}

} // namespace

Tallier::Tallier(const IdLayout &layout) : m_layout(layout) {}

std::uint32_t Tallier::cu_index(std::uint64_t id) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  for (std::uint64_t slot = id * golden_ratio >> (64 - table_bits);;
       slot = (slot + 1) % m_cu_table.size()) {
    std::uint32_t &entry = m_cu_table[slot];
    if (entry == 0) {
      m_cus.push_back({id});
      entry = m_cus.size();
    }
    if (m_cus[entry - 1].id == id) {
      return entry - 1;
    }
  }
}

Tally Tallier::tally(std::span<const WaveRecord> records, const Launch &launch,
                     int waves_per_block) {
  // Only IDs that are not credible can name this many CUs.
  if (m_cu_table.empty() || m_cus.size() > 2UL * max_chip_cus) {
    m_cu_table.assign(1U << table_bits, 0);
    m_cus.clear();
    m_cu_order.clear();
  }
  const auto streams = static_cast<unsigned>(launch.request.streams);
  const auto grid = static_cast<unsigned>(launch.grid);
  m_blocks.resize(std::max(m_blocks.size(), std::size_t{streams} * grid));
  const std::uint32_t census = ++m_census;

  const Field simd = m_layout.simd;
  const Field slot = m_layout.slot;
  const std::uint64_t cu_mask = m_layout.die.mask() | m_layout.engine.mask() |
                                m_layout.array.mask() | m_layout.cu.mask() | m_layout.half.mask();
  std::array<int, max_streams> blocks_by_stream{};
  std::array<int, max_streams> waves_by_stream{};
  // Each of these collects the bits that should never be set, which keeps branches out of the loop.
  std::uint64_t repeated_waves = 0;
  std::uint64_t changed_places = 0;
  std::uint64_t changed_dies = 0;
  std::uint64_t strayed_from_block = 0;
  unsigned exits = 0;

  for (const auto &[arrival, departure] : records) {
    const auto exit = static_cast<unsigned>(departure.exit);
    if (departure.stream >= streams || arrival.block >= grid ||
        departure.wave_in_block >= waves_per_block || exit - 1 > 1) {
      reject_records("one names a wave that was not launched, or that never left");
    }
    const std::uint64_t id = as_one_word(arrival.id);
    BlockState &block = m_blocks[(departure.stream * grid) + arrival.block];
    if (block.census != census) {
      block = {0, id & cu_mask, cu_index(id & cu_mask), census};
      ++m_cus[block.cu].blocks;
      ++blocks_by_stream[departure.stream];
    }
    const std::uint64_t wave_bit = std::uint64_t{1} << departure.wave_in_block;
    repeated_waves |= block.waves_seen & wave_bit;
    block.waves_seen |= wave_bit;
    strayed_from_block |= (id & cu_mask) ^ block.cu_id;
    m_cus[block.cu].slots_by_simd[simd.from(id)] |= std::uint64_t{1} << slot.from(id);
    changed_places |= arrival.id.place ^ departure.place;
    changed_dies |= departure.changed_die;
    exits |= exit;
    if (streams > 1) {
      ++waves_by_stream[departure.stream];
    }
  }
  if (repeated_waves != 0) {
    reject_records("one wave appears twice");
  }

  Tally tally{.waves = static_cast<int>(records.size()),
              .blocks = std::reduce(blocks_by_stream.begin(), blocks_by_stream.end()),
              .timed_out = (exits & static_cast<unsigned>(WaveExit::gave_up)) != 0,
              .saturated = std::ranges::max(blocks_by_stream) < launch.grid,
              .has_moved_wave =
                  ((changed_places & (cu_mask | simd.mask() | slot.mask())) | changed_dies) != 0,
              .has_split_block = strayed_from_block != 0,
              .waves_by_stream = {waves_by_stream.begin(), waves_by_stream.begin() + streams},
              .allocation = decode_allocation(m_layout, records.front().departure.gpr_allocation,
                                              records.front().departure.lds_allocation)};
  if (streams == 1) {
    tally.waves_by_stream = {tally.waves};
  }
  tally.has_partial_block = tally.waves != tally.blocks * waves_per_block;
  collect_cus(tally);
  return tally;
}

void Tallier::collect_cus(Tally &tally) {
  if (m_cu_order.size() != m_cus.size()) {
    for (std::size_t index = m_cu_order.size(); index < m_cus.size(); ++index) {
      const std::uint64_t id = m_cus[index].id;
      m_cu_order.emplace_back(
          decode(m_layout, {static_cast<Word>(id), static_cast<Word>(id >> 32U)}), index);
    }
    std::ranges::sort(m_cu_order);
  }
  tally.waves_by_simd.assign(1U << m_layout.simd.width, 0);
  tally.cus.reserve(m_cus.size());
  for (const auto &[location, index] : m_cu_order) {
    CuState &cu = m_cus[index];
    if (cu.blocks == 0) {
      continue;
    }
    int waves = 0;
    for (std::size_t simd = 0; simd < tally.waves_by_simd.size(); ++simd) {
      const int slots = std::popcount(cu.slots_by_simd.at(simd));
      tally.waves_by_simd[simd] += slots;
      waves += slots;
    }
    tally.cus.push_back({location, cu.blocks, waves});
    cu = {cu.id};
  }
  tally.has_shared_slot =
      std::reduce(tally.waves_by_simd.begin(), tally.waves_by_simd.end()) != tally.waves;
}

} // namespace residency
