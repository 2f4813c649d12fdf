#pragma once

#include "hardware/request.hpp"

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
};

constexpr auto names_of(Mark /*tag*/) {
  return std::to_array<std::string_view>({"partial-blocks", "varies", "idle-cus", "absent-streams",
                                          "no-locations", "impossible-blocks"});
}

/// How many CUs held each count, by rising count.
struct Distribution {
  struct Bin {
    int count;
    int cus;
    bool operator==(const Bin &) const = default;
  };
  std::vector<Bin> bins;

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

/// Stream, block, wave in block, the three ID words, the place on leaving, and the GPR and LDS
/// allocation registers.
using RawWave = std::array<std::uint32_t, 9>;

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

struct CensusCount {
  Totals totals;
  std::optional<Locations> locations{};
  std::string why_no_locations{};
  std::vector<int> waves_by_stream{};
  AllocationSeen allocation{};
  std::vector<RawWave> records{};

  bool operator==(const CensusCount &) const = default;
};

struct CounterPeak {
  Totals totals;

  bool operator==(const CounterPeak &) const = default;
};

using Observation = std::variant<NoCount, CensusCount, CounterPeak>;

struct Point {
  Request request; ///< With the register counts of the kernel that ran, if one did.
  Observation observation{};
  std::optional<int> runtime_blocks_per_cu{};

  /// Each of these is null unless the observation has it.
  [[nodiscard]] const NoCount *no_count() const { return std::get_if<NoCount>(&observation); }
  [[nodiscard]] const CensusCount *census() const { return std::get_if<CensusCount>(&observation); }
  [[nodiscard]] const Totals *totals() const;
  [[nodiscard]] const Locations *locations() const;

  [[nodiscard]] Status status() const;

  /// Why there is no count, or why there are no locations.
  [[nodiscard]] std::string_view reason() const;
  [[nodiscard]] std::optional<Refuser> refused_by() const;

  /// Those seen on the device: none, if there is no count.
  [[nodiscard]] int waves() const { return totals() != nullptr ? totals()->waves : 0; }
  [[nodiscard]] int blocks() const { return totals() != nullptr ? totals()->blocks : 0; }
  [[nodiscard]] bool saturated() const { return totals() != nullptr && totals()->saturated; }
  [[nodiscard]] bool has(Mark mark) const;

  /// Whether there is a count, with nothing that casts doubt on it.
  [[nodiscard]] bool is_sound() const { return totals() != nullptr && !has(Mark::partial_blocks); }

  /// Whether it has no count only because the GPU was busy or slow at the time.
  [[nodiscard]] bool was_prevented() const {
    return status() == Status::timeout || status() == Status::disturbed;
  }

  [[nodiscard]] bool can_judge() const { return is_sound() || status() == Status::unlaunchable; }

  bool operator==(const Point &) const = default;
};

} // namespace residency::inline result
