#include "measure/tally.hpp"

#include "util/error.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

// Reading the records costs about as much as the launch that wrote them. So the loops over all of
// them do as little as they can, and anything unusual is examined apart.

namespace residency::measure {
namespace {

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

/// The bit fields of a record, which are quicker to test together.
Word tag_of(const WaveRecord &record) { return std::bit_cast<std::array<Word, 4>>(record)[0]; }

[[noreturn]] void reject_records() {
  throw DeviceError(
      "the device returned records of waves that were not launched, or that never left. "
      "Its memory or driver may be faulty; run `residency selftest` and report the output");
}

void examine(const WaveRecord &record, std::uint64_t location_mask, Tally &tally) {
  const auto exit = static_cast<WaveExit>(record.exit);
  if (exit != WaveExit::released && exit != WaveExit::gave_up) {
    reject_records();
  }
  tally.timed_out = tally.timed_out || exit == WaveExit::gave_up;
  tally.has_moved_wave = tally.has_moved_wave || record.changed_die != 0 ||
                         ((record.id.place ^ record.place_on_leaving) & location_mask) != 0;
}

/// Notes each wave's stream, and how it left.
void read_tags(std::span<const WaveRecord> records, int streams, std::uint64_t location_mask,
               Tally &tally) {
  tally.waves_by_stream.assign(streams, 0);
  const Word compared = tag_of({.stream = max_streams - 1, .exit = 3, .changed_die = 1});
  // The streams take the device in turn, so like records come in long runs.
  for (auto run = records.begin(); run != records.end();) {
    const Word tag = tag_of(*run) & compared;
    const auto end = std::find_if(run + 1, records.end(), [&](const WaveRecord &record) {
      return (((tag_of(record) & compared) ^ tag) | (record.id.place ^ record.place_on_leaving)) !=
             0;
    });
    if (std::cmp_greater_equal(Word{run->stream}, streams)) {
      reject_records();
    }
    examine(*run, location_mask, tally);
    tally.waves_by_stream[run->stream] += static_cast<int>(end - run);
    run = end;
  }
}

} // namespace

Tallier::Tallier(const device::IdLayout &layout)
    : m_layout(layout), m_cu_mask(layout.die.mask() | layout.engine.mask() | layout.array.mask() |
                                  layout.cu.mask() | layout.half.mask()),
      m_cu_table(1U << table_bits), m_cu_ids{~std::uint64_t{0}},
      m_slots_of_simd(1U << layout.simd.width) {
  // Never moved, so that the loop over the records can keep pointers to them.
  m_cu_ids.reserve(most_cus);
  m_taken_slots.reserve(most_cus * words_per_cu);
  m_taken_slots.resize(words_per_cu);
  for (unsigned slot = 0; slot < slots_per_cu; ++slot) {
    m_slots_of_simd[layout.simd.from(slot)].at(slot / 64) |= std::uint64_t{1} << (slot % 64);
  }
}

[[gnu::noinline]] std::uint32_t Tallier::find_or_add_cu(std::uint64_t id) {
  std::size_t entry = id * golden_ratio >> (64 - table_bits);
  while (m_cu_table[entry] != 0 && m_cu_ids[m_cu_table[entry]] != id) {
    entry = (entry + 1) % m_cu_table.size();
  }
  if (m_cu_table[entry] == 0 && m_cu_ids.size() < most_cus) {
    m_cu_table[entry] = m_cu_ids.size();
    m_cu_order.emplace_back(decode(m_layout, {static_cast<Word>(id), static_cast<Word>(id >> 32U)}),
                            m_cu_ids.size());
    m_cu_ids.push_back(id);
    m_taken_slots.resize(m_cu_ids.size() * words_per_cu);
  }
  return m_cu_table[entry] != 0 ? m_cu_table[entry] : most_cus - 1;
}

Tallier::Unmatched Tallier::take_slots(std::span<const WaveRecord> records, int waves_per_block) {
  // In place of a table of blocks, each wave adds its block's fingerprint times a weight, and the
  // weights of a block's waves add up to zero.
  std::array<std::uint64_t, 64> weights{};
  for (std::size_t wave = 1; wave < weights.size(); ++wave) {
    weights.at(wave) = ((golden_ratio ^ (weights.at(wave - 1) >> 7U)) * golden_ratio) | 1U;
  }
  weights[0] = -std::reduce(weights.begin(), weights.begin() + waves_per_block);

  const Word block_mask = tag_of({.block = (1U << 18U) - 1, .stream = max_streams - 1});
  const std::uint64_t cu_mask = m_cu_mask;
  const std::uint64_t slot_mask = m_layout.simd.mask() | m_layout.slot.mask();
  const std::uint16_t *table = m_cu_table.data();
  const std::uint64_t *ids = m_cu_ids.data();
  std::uint64_t *taken = m_taken_slots.data();
  Unmatched unmatched;
  for (const WaveRecord &record : records) {
    constexpr int records_ahead = 96; // The copy leaves them in no cache of this core.
    __builtin_prefetch(std::min(&record + records_ahead, &records.back()));
    const std::uint64_t id = device::as_one_word(record.id);
    std::uint64_t cu = table[(id & cu_mask) * golden_ratio >> (64 - table_bits)];
    if (ids[cu] != (id & cu_mask)) [[unlikely]] {
      cu = find_or_add_cu(id & cu_mask);
    }
    const std::uint64_t slot = id & slot_mask;
    taken[(cu * words_per_cu) + (slot / 64)] |= std::uint64_t{1} << (slot % 64);
    const std::uint64_t block = (tag_of(record) & block_mask) + 0x5bd1e995U;
    const std::uint64_t term = weights[record.wave_in_block] * block * block;
    unmatched.waves += term;
    unmatched.cus += term * cu;
  }
  return unmatched;
}

/// The slots that have been taken since the tally's CUs were last counted are of this kernel.
void Tallier::count_slots(Tally &tally, int waves_per_block) {
  if (!std::ranges::is_sorted(m_cu_order)) {
    std::ranges::sort(m_cu_order);
  }
  const std::vector<Tally::Cu> before = std::exchange(tally.cus, {});
  auto earlier = before.begin();
  tally.waves_by_simd.assign(m_slots_of_simd.size(), 0);
  tally.cus.reserve(m_cu_order.size());
  for (const auto &[location, cu] : m_cu_order) {
    int waves = 0;
    for (unsigned word = 0; word < words_per_cu; ++word) {
      const std::uint64_t taken = m_taken_slots[(cu * words_per_cu) + word];
      for (std::size_t simd = 0; taken != 0 && simd < m_slots_of_simd.size(); ++simd) {
        const int slots = std::popcount(taken & m_slots_of_simd[simd][word]);
        tally.waves_by_simd[simd] += slots;
        waves += slots;
      }
    }
    const bool was_counted = earlier != before.end() && earlier->location == location;
    const Tally::Cu held = was_counted ? *earlier++ : Tally::Cu{};
    if (waves > 0) {
      const int blocks = held.blocks + divide_up(waves - held.waves, waves_per_block);
      tally.cus.push_back({location, blocks, waves});
    }
  }
  tally.has_shared_slot =
      std::reduce(tally.waves_by_simd.begin(), tally.waves_by_simd.end()) != tally.waves;
}

void Tallier::add_kernel(std::span<const WaveRecord> records, int waves_per_block, Tally &tally) {
  const int waves = static_cast<int>(records.size());
  tally.waves += waves;
  tally.blocks += divide_up(waves, waves_per_block);
  const Unmatched unmatched = take_slots(records, waves_per_block);
  tally.has_partial_block = tally.has_partial_block || unmatched.waves != 0;
  tally.has_split_block = tally.has_split_block || (unmatched.waves == 0 && unmatched.cus != 0);
  count_slots(tally, waves_per_block);
}

Tally Tallier::tally(const device::Census &census, const device::Launch &launch,
                     const DeviceIdentity &device) {
  const Request &request = launch.request;
  const WaveDetail &detail = census.details.front();
  Tally tally{.allocation =
                  decode_allocation(m_layout, detail.gpr_allocation, detail.lds_allocation)};
  std::ranges::fill(m_taken_slots, 0);
  std::span<const WaveRecord> filling = census.records;
  if (request.beside) {
    // Every wave of the first kernel has its ticket before the second is launched.
    const int block_waves = staying_waves_per_block(device, request);
    const std::size_t waves =
        std::min<std::size_t>(filling.size(), 1UL * launch.first_grid * block_waves);
    add_kernel(filling.first(waves), block_waves, tally);
    tally.first = {tally.waves, tally.blocks, tally.waves_by_simd, tally.cus};
    filling = filling.subspan(waves);
  }
  const int block_waves =
      waves_per_block(device, request.beside ? request.beside->kernel : request.kernel);
  add_kernel(filling, block_waves, tally);

  read_tags(census.records, request.all_streams(),
            m_cu_mask | m_layout.simd.mask() | m_layout.slot.mask(), tally);
  const int fullest_stream =
      tally.first ? tally.waves_by_stream.back() : std::ranges::max(tally.waves_by_stream);
  if (fullest_stream > launch.grid * block_waves ||
      (tally.first && tally.first->waves != tally.waves_by_stream.front())) {
    reject_records();
  }
  tally.saturated = fullest_stream <= (launch.grid - 1) * block_waves;
  return tally;
}

} // namespace residency::measure
