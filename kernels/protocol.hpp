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

enum class WaveExit : Word { still_waiting, released, gave_up };

/// What one counted wave saw. Copying and reading these is most of a point's cost, so they are
/// small.
struct alignas(16) WaveRecord {
  Word block : 18;
  Word stream : 5;
  Word wave_in_block : 6;
  Word exit : 2; ///< A WaveExit.
  Word changed_die : 1;
  WaveId id;
  Word place_on_leaving;
};

/// What the host needs from only one wave, unless it is asked to keep every record.
struct alignas(16) WaveDetail {
  Word queue_id;
  Word gpr_allocation;
  Word lds_allocation;
};

/// One copy fetches the closer's detail and the records.
struct Records {
  WaveDetail closer_detail;
  WaveRecord waves[max_records];
};

struct alignas(256) CacheLine {
  Word value;
};

struct alignas(256) Tickets {
  Word arrivals;
  Word departures;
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
  Tickets tickets[2];
  CacheLine release[release_lines];
  CounterTotals counter;
  alignas(256) Records records;
  WaveDetail details[max_records];
};

/// Host memory. Only loads and stores touch it: PCIe may silently drop any other atomic.
struct Mailbox {
  Word armed_epoch;
  Word seated_epoch; ///< The first of two kernels is in place, and its gaps are open.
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

  // These are 0 but for the first of two kernels.
  Word staying_waves;
  Word departing_waves;
  Word first_departing_wave; ///< In each block, this wave and those after it depart.
};

struct CounterArguments {
  CounterTotals *totals;
  Word sleeps;
};

static_assert(sizeof(WaveRecord) == 16 && sizeof(CensusArguments) == 48);

} // namespace residency
