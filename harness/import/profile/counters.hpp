#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

// The hardware counters from which a mean occupancy follows.
namespace residency::imports {

enum class Counter {
  active_cycles,       ///< GRBM_GUI_ACTIVE, summed over the dies.
  level_sum,           ///< The resident waves, added up cycle by cycle.
  wave_cycles,         ///< The same, but counted every fourth cycle before gfx11.
  waves_per_cu,        ///< This and the next two are means that the profiler derived.
  percent_of_32_waves, ///< Per CU.
  waves_per_active_simd,
  // These only say what SQ_ACCUM_PREV_HIRES added up: it follows the counter before it.
  sum_of_previous,
  wave_level,
  other_level,
};
constexpr std::size_t kept_counters = 6;
constexpr std::size_t known_counters = 9;

constexpr bool is_derived(Counter counter) {
  return counter >= Counter::waves_per_cu && counter <= Counter::waves_per_active_simd;
}

/// In any letter case. Nothing for a counter that is of no use here.
std::optional<Counter> counter_named(std::string_view name);

/// The same for a heading, in any spacing too.
std::optional<Counter> counter_headed(std::string_view heading);

/// Those of one launch.
class CounterReadings {
public:
  /// Instances of a counter add up. What is negative or no number is passed over.
  void add(Counter counter, double value);
  [[nodiscard]] std::optional<double> of(Counter counter) const;
  [[nodiscard]] bool empty() const { return m_is_empty; }

private:
  std::array<std::optional<double>, known_counters> m_values{};
  bool m_is_empty = true;
};

/// Those of many launches.
class CounterTotals {
public:
  /// A mean over all the launches, and the highest of any one.
  struct Level {
    double mean = 0;
    double highest = 0;
  };

  void add(const CounterReadings &readings, std::optional<long long> duration_ns);
  void add(const CounterTotals &of_other_launches);

  /// Takes what it lacks from another pass over the same launches.
  void complete_from(const CounterTotals &other_pass);

  /// A derived counter's own value. Another's is per active cycle.
  [[nodiscard]] std::optional<Level> level(Counter counter) const;
  [[nodiscard]] bool has(Counter counter) const;
  [[nodiscard]] bool has_any() const { return !m_tallies.empty(); }

  /// Whether the waves were counted in one pass, and the cycles in another.
  [[nodiscard]] bool spans_passes() const { return m_spans_passes; }

private:
  struct Tally {
    double sum = 0;
    double weight = 0;
    double highest = 0;
  };

  [[nodiscard]] bool gives_a_level() const;

  std::vector<Tally> m_tallies; ///< Empty in the many profiles that have no counters.
  bool m_spans_passes = false;
};

} // namespace residency::imports
