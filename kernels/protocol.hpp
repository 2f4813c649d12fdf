#pragma once

// The memory that the host and the probes share. It uses no library header, because hipRTC and a
// clang without ROCm compile it too.

#if defined(__HIP__) || defined(__CUDACC__)
#define RESIDENCY_STEP __attribute__((device)) __attribute__((always_inline)) inline
#else
#define RESIDENCY_STEP inline
#endif

namespace residency {

using Word = unsigned int;

constexpr Word closed_bit = 1U << 31U;

/// Over six times the waves of the largest GPU known.
constexpr Word max_records = 1U << 16U;

/// Thousands of waves polling one cache line would queue up in front of the arrivals.
constexpr Word release_lines = 16;

/// The raw ID registers of a wave. harness/device/location.hpp says what they hold on each target.
struct WaveId {
  Word place;
  Word die;
};

enum class WaveExit : unsigned char { still_waiting, released, gave_up };

/// What one counted wave saw. Each half is written with one store.
struct alignas(16) WaveRecord {
  struct alignas(16) Arrival {
    Word block;
    WaveId id;
    Word queue_id;
  } arrival;
  struct alignas(16) Departure {
    Word place;
    Word gpr_allocation;
    Word lds_allocation;
    unsigned char stream;
    unsigned char wave_in_block;
    WaveExit exit;
    unsigned char changed_die;
  } departure;
};

struct alignas(256) CacheLine {
  Word value;
};

struct CounterTotals {
  Word waves;
  Word max_waves;
  Word blocks;
  Word max_blocks;
};

/// Device memory. Launches alternate between the two counters, and each census clears the one that
/// it does not use, so the host never has to.
struct Arena {
  CacheLine arrivals[2];
  CacheLine release[release_lines];
  CounterTotals counter;
  alignas(256) WaveRecord records[max_records];
};

/// Host memory. Only loads and stores touch it: PCIe may silently drop any other atomic.
struct Mailbox {
  Word armed_epoch;
  Word counted_waves;
  Word closed_epoch;
};

struct CensusArguments {
  Arena *arena;
  Mailbox *mailbox;
  Word epoch; ///< 1 for the first census, and one more for each after it.
  Word quiet_polls;
  Word poll_limit;
  Word stream;
};

struct CounterArguments {
  CounterTotals *totals;
  Word sleeps;
};

static_assert(sizeof(WaveRecord) == 32 && sizeof(CensusArguments) == 32);

} // namespace residency
