#pragma once

#include "hardware/axes.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace residency::inline result {

enum class Status {
  ok,
  unlaunchable, ///< The device cannot hold one such block.
  unavailable,  ///< There is no such probe, so nothing is known about the device.
  timeout,
  disturbed, ///< Waves moved or shared slots on every try: the GPU is in use by something else.
};

constexpr auto names_of(Status /*tag*/) {
  return std::to_array<std::string_view>(
      {"ok", "unlaunchable", "unavailable", "timeout", "disturbed"});
}

/// Why a block that cannot launch was never launched.
enum class Refuser {
  runtime, ///< The runtime would not launch it, so nothing was measured.
  guard,   ///< No CU held as many waves with these registers, and AMD's runtime would hang.
};
constexpr auto names_of(Refuser /*tag*/) {
  return std::to_array<std::string_view>({"runtime", "guard"});
}

/// A caveat on a count.
enum class Mark {
  partial_blocks,
  varies,
  idle_cus,
  absent_streams,
  no_locations,
  impossible_blocks,
  preempted, ///< A trace in which waves were saved and restored. It is only a lower bound.
  damaged,   ///< A trace that has lost events, so that its peak may be too high.
};

constexpr auto names_of(Mark /*tag*/) {
  return std::to_array<std::string_view>({"partial-blocks", "varies", "idle-cus", "absent-streams",
                                          "no-locations", "impossible-blocks", "preempted",
                                          "damaged"});
}

/// How many CUs held each count, by rising count.
struct Distribution {
  struct Bin {
    int count;
    int cus;
    bool operator==(const Bin &) const = default;
  };
  std::vector<Bin> bins;

  void add(int count, int cus = 1);

  [[nodiscard]] int min() const { return bins.front().count; }
  [[nodiscard]] int max() const { return bins.back().count; }
  bool operator==(const Distribution &) const = default;
};

/// The sizes in a wave's allocation registers. 0 where the target shows none.
struct AllocationSeen {
  int vgprs = 0;
  int sgprs = 0;
  int lds_bytes = 0;

  bool operator==(const AllocationSeen &) const = default;
};

/// Where the counted waves were. A list that is empty is not known.
struct Locations {
  Distribution blocks_per_cu;
  Distribution waves_per_cu;
  std::vector<int> waves_by_simd;   ///< By SIMD number, summed over the CUs.
  std::vector<int> waves_by_engine; ///< In the order of the device's topology, as are the next two.
  std::vector<int> waves_by_die;
  std::vector<int> blocks_by_cu; ///< Only where the CUs differ.

  bool operator==(const Locations &) const = default;
};

/// What one wave of a census read from its registers.
struct RawWave {
  std::uint32_t stream = 0;
  std::uint32_t block = 0;
  std::uint32_t wave_in_block = 0;
  std::uint32_t place_id = 0;
  std::uint32_t die_id = 0;
  std::uint32_t queue_id = 0;
  std::uint32_t place_id_on_leaving = 0;
  std::uint32_t gpr_allocation = 0;
  std::uint32_t lds_allocation = 0;

  bool operator==(const RawWave &) const = default;
};

/// As files list them.
using RawWords = std::array<std::uint32_t, sizeof(RawWave) / sizeof(std::uint32_t)>;

/// Where a wave ran, by the hardware's own numbers. On RDNA `cu` is the WGP, in either mode.
struct Place {
  std::uint16_t die = 0;
  std::uint16_t engine = 0;
  std::uint16_t cu = 0;
  std::uint16_t simd = 0;
  std::uint16_t slot = 0;

  bool operator==(const Place &) const = default;
};

constexpr long long max_raw_waves = 5'000'000;

/// Why a point has no count.
struct NoCount {
  Status status = Status::unavailable;
  std::string reason{};
  std::optional<Refuser> refused_by{}; ///< If it is unlaunchable.

  bool operator==(const NoCount &) const = default;
};

/// What any probe says of the whole device.
struct Totals {
  bool saturated = false; ///< More blocks were launched than were resident at once.
  int waves = 0;
  int blocks = 0;
  std::vector<int> repeat_waves{}; ///< Every count, if repeats were asked for or disagreed.
  std::vector<Mark> marks{};

  bool operator==(const Totals &) const = default;
};

/// How many CUs held these blocks of each of two kernels.
struct Mix {
  int first_blocks = 0;
  int second_blocks = 0;
  int cus = 0;

  auto operator<=>(const Mix &) const = default;
};

/// What the second of two kernels got. It was always launched with more blocks than fitted.
struct BesideCount {
  int waves = 0;
  int blocks = 0;
  std::vector<Mix> mixes{};        ///< In rising order. Empty without locations.
  std::vector<int> blocks_by_cu{}; ///< As in Locations.

  [[nodiscard]] Distribution blocks_per_cu() const;
  [[nodiscard]] int cus_with_both() const;
  bool operator==(const BesideCount &) const = default;
};

/// With two kernels, all but `beside` and the records is of the first one's waves that stayed. It
/// is saturated if it had as many blocks as fit.
struct CensusCount {
  Totals totals;
  std::optional<Locations> locations{};
  std::string why_no_locations{};
  std::vector<int> waves_by_stream{};
  AllocationSeen allocation{};
  std::vector<RawWave> records{}; ///< In order of arrival.
  std::vector<Place> places{};    ///< One for each record, if the ID registers are credible.

  std::optional<BesideCount> beside{};

  bool operator==(const CensusCount &) const = default;
};

struct CounterPeak {
  Totals totals;

  bool operator==(const CounterPeak &) const = default;
};

/// One CU of a trace.
struct TracedCu {
  int die = 0;
  int engine = 0;
  int cu = 0;
  std::optional<int> half{}; ///< The CU in a WGP, for a kernel in CU mode.
  int peak_waves = 0;
  std::vector<int> timeline{}; ///< The most waves resident in each interval.

  bool operator==(const TracedCu &) const = default;
};

/// The most waves of one kernel that each traced CU held. The totals add up those peaks, and are
/// saturated if a block was seen to wait for room.
struct TracePeak {
  Totals totals;
  Distribution waves_per_cu{};
  std::string kernel_name{};
  std::vector<const Axis *> assumed{}; ///< What neither the trace nor the user gave in full.
  std::string why_marked{};
  int traced_waves = 0;
  long long interval_cycles = 0;
  bool engines_share_a_clock = false; ///< If not, each timeline starts at its engine's first wave.
  std::vector<TracedCu> cus{};

  /// The sum of each engine's peaks.
  [[nodiscard]] std::vector<int> waves_by_engine() const;
  bool operator==(const TracePeak &) const = default;
};

using Observation = std::variant<NoCount, CensusCount, CounterPeak, TracePeak>;

struct Point {
  Request request; ///< With the register counts of the kernel that ran, if one did.
  Observation observation{};
  std::optional<int> runtime_blocks_per_cu{};

  /// Each of these is null unless the observation has it.
  [[nodiscard]] const NoCount *no_count() const { return std::get_if<NoCount>(&observation); }
  [[nodiscard]] const CensusCount *census() const { return std::get_if<CensusCount>(&observation); }
  [[nodiscard]] const TracePeak *trace() const { return std::get_if<TracePeak>(&observation); }
  [[nodiscard]] const Totals *totals() const;
  [[nodiscard]] const Locations *locations() const;
  [[nodiscard]] const BesideCount *beside() const;

  [[nodiscard]] Status status() const;

  /// Why there is no count, why there are no locations, or why a trace is marked.
  [[nodiscard]] std::string_view reason() const;
  [[nodiscard]] std::optional<Refuser> refused_by() const;

  /// Those seen on the device: none, if there is no count.
  [[nodiscard]] int waves() const { return totals() != nullptr ? totals()->waves : 0; }
  [[nodiscard]] int all_waves() const {
    return waves() + (beside() != nullptr ? beside()->waves : 0);
  }
  [[nodiscard]] int blocks() const { return totals() != nullptr ? totals()->blocks : 0; }
  [[nodiscard]] bool saturated() const { return totals() != nullptr && totals()->saturated; }
  [[nodiscard]] bool has(Mark mark) const;

  /// Whether there is a count, with nothing that casts doubt on it.
  [[nodiscard]] bool is_sound() const {
    return totals() != nullptr && !has(Mark::partial_blocks) && !has(Mark::damaged);
  }

  /// Whether it has no count only because the GPU was busy or slow at the time.
  [[nodiscard]] bool was_prevented() const {
    return status() == Status::timeout || status() == Status::disturbed;
  }

  [[nodiscard]] bool can_judge() const {
    return is_sound() || (status() == Status::unlaunchable && !request.beside);
  }

  bool operator==(const Point &) const = default;
};

} // namespace residency::inline result
