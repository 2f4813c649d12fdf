#include "import/profile/counters.hpp"

#include "util/text.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

namespace residency::imports {
namespace {

constexpr std::size_t index_of(Counter counter) { return static_cast<std::size_t>(counter); }

constexpr auto counter_names = std::to_array<std::pair<std::string_view, Counter>>({
    {"GRBM_GUI_ACTIVE", Counter::active_cycles},
    {"SQ_LEVEL_WAVES_ACCUM", Counter::level_sum},
    {"SQ_WAVE_CYCLES", Counter::wave_cycles},
    {"MeanOccupancyPerCU", Counter::waves_per_cu},
    {"OccupancyPercent", Counter::percent_of_32_waves},
    {"MeanOccupancyPerActiveCU", Counter::waves_per_active_simd},
    {"SQ_ACCUM_PREV_HIRES", Counter::sum_of_previous},
    {"SQ_LEVEL_WAVES", Counter::wave_level},
    {"SQ_IFETCH_LEVEL", Counter::other_level},
    {"SQ_INST_LEVEL_LDS", Counter::other_level},
    {"SQ_INST_LEVEL_SMEM", Counter::other_level},
    {"SQ_INST_LEVEL_VMEM", Counter::other_level},
});

} // namespace

std::optional<Counter> counter_named(std::string_view name) {
  for (const auto &[known, counter] : counter_names) {
    if (known.size() == name.size() &&
        strncasecmp(std::to_address(known.begin()), std::to_address(name.begin()), name.size()) ==
            0) {
      return counter;
    }
  }
  return std::nullopt;
}

std::optional<Counter> counter_headed(std::string_view heading) {
  const std::string wanted = folded(heading);
  for (const auto &[known, counter] : counter_names) {
    if (known.size() >= wanted.size() && folded(known) == wanted) {
      return counter;
    }
  }
  return std::nullopt;
}

void CounterReadings::add(Counter counter, double value) {
  if (std::isfinite(value) && value >= 0) {
    std::optional<double> &sum = m_values.at(index_of(counter));
    sum = sum.value_or(0) + value;
    m_is_empty = false;
  }
}

std::optional<double> CounterReadings::of(Counter counter) const {
  const auto read = [&](Counter each) { return m_values.at(index_of(each)); };
  const bool previous_is_waves = read(Counter::wave_level) && !read(Counter::other_level);
  if (counter == Counter::level_sum && !read(counter) && previous_is_waves) {
    return read(Counter::sum_of_previous);
  }
  return read(counter);
}

void CounterTotals::add(const CounterReadings &readings, std::optional<long long> duration_ns) {
  if (readings.empty()) {
    return;
  }
  m_tallies.resize(kept_counters);
  const double active_cycles = readings.of(Counter::active_cycles).value_or(0);
  for (std::size_t index = 0; index < kept_counters; ++index) {
    const auto counter = static_cast<Counter>(index);
    const std::optional<double> value = readings.of(counter);
    if (!value) {
      continue;
    }
    Tally &tally = m_tallies[index];
    // A long launch counts for more. Sums of cycles see to that by themselves.
    const long long weight = is_derived(counter) ? std::max(1LL, duration_ns.value_or(0)) : 1;
    tally.sum += *value * static_cast<double>(weight);
    tally.weight += static_cast<double>(weight);
    if (is_derived(counter)) {
      tally.highest = std::max(tally.highest, *value);
    } else if (active_cycles > 0) {
      tally.highest = std::max(tally.highest, *value / active_cycles);
    }
  }
}

void CounterTotals::add(const CounterTotals &of_other_launches) {
  m_tallies.resize(std::max(m_tallies.size(), of_other_launches.m_tallies.size()));
  for (std::size_t index = 0; index < of_other_launches.m_tallies.size(); ++index) {
    const Tally &other = of_other_launches.m_tallies[index];
    Tally &tally = m_tallies[index];
    tally = {.sum = tally.sum + other.sum,
             .weight = tally.weight + other.weight,
             .highest = std::max(tally.highest, other.highest)};
  }
  m_spans_passes = m_spans_passes || of_other_launches.m_spans_passes;
}

void CounterTotals::complete_from(const CounterTotals &other_pass) {
  const bool is_complete = gives_a_level() && !m_spans_passes;
  if (is_complete || other_pass.m_tallies.empty()) {
    return;
  }
  if (m_tallies.empty() || other_pass.gives_a_level()) {
    *this = other_pass;
    return;
  }
  for (std::size_t index = 0; index < kept_counters; ++index) {
    if (m_tallies[index].weight == 0) {
      m_tallies[index] = other_pass.m_tallies[index];
    }
  }
  m_spans_passes = true;
}

bool CounterTotals::has(Counter counter) const {
  return index_of(counter) < m_tallies.size() && m_tallies[index_of(counter)].weight > 0;
}

bool CounterTotals::gives_a_level() const {
  for (std::size_t index = index_of(Counter::level_sum); index < kept_counters; ++index) {
    if (level(static_cast<Counter>(index))) {
      return true;
    }
  }
  return false;
}

std::optional<CounterTotals::Level> CounterTotals::level(Counter counter) const {
  if (!has(counter)) {
    return std::nullopt;
  }
  const Tally &tally = m_tallies[index_of(counter)];
  const double mean = tally.sum / tally.weight;
  if (is_derived(counter)) {
    return Level{mean, tally.highest};
  }
  // A kernel that ran had waves, so a sum of 0 is a counter that did not work.
  const Tally &cycles = m_tallies[index_of(Counter::active_cycles)];
  if (cycles.sum == 0 || tally.sum == 0) {
    return std::nullopt;
  }
  const double per_cycle = mean / (cycles.sum / cycles.weight);
  return Level{per_cycle, std::max(per_cycle, tally.highest)};
}

} // namespace residency::imports
