#pragma once

#include "protocol.hpp"

// The usual probe, kept as the baseline: count up, note the maximum, sleep, count down. Nothing
// holds the waves together, so a short sleep counts too few, and blocks that start while others
// drain make it count too many.

namespace residency {

template <class Wave> RESIDENCY_STEP void counter_arrive(const Wave &wave, CounterTotals &totals) {
  Wave::store_max(&totals.max_waves, Wave::fetch_add(&totals.waves, 1) + 1);
  if (wave.index_in_block() == 0) {
    Wave::store_max(&totals.max_blocks, Wave::fetch_add(&totals.blocks, 1) + 1);
  }
}

template <class Wave> RESIDENCY_STEP void counter_leave(const Wave &wave, CounterTotals &totals) {
  Wave::fetch_add(&totals.waves, ~0U);
  if (wave.index_in_block() == 0) {
    Wave::fetch_add(&totals.blocks, ~0U);
  }
}

template <class Wave>
RESIDENCY_STEP void run_counter(const Wave &wave, CounterArguments arguments) {
  counter_arrive(wave, *arguments.totals);
  for (Word sleep = 0; sleep < arguments.sleeps; ++sleep) {
    Wave::sleep_long();
  }
  counter_leave(wave, *arguments.totals);
}

} // namespace residency
