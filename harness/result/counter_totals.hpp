#pragma once

#include "result/result.hpp"

namespace residency::inline result {

/// The counter's observation, with what its totals and its grid show.
inline CounterPeak counter_peak(Totals totals, const Request &request, int grid,
                                const DeviceIdentity &device) {
  const long block_waves = waves_per_block(device, request.kernel);
  const int queues = std::min(request.streams, device.hardware_queues);
  totals.saturated = totals.waves < block_waves * grid * queues;
  // Blocks start while others drain, so the counter can see more of them than there are slots for.
  const long blocks_that_fit = device.advertised.waves_per_cu / block_waves * device.cus;
  if (totals.blocks > blocks_that_fit && totals.blocks * block_waves > totals.waves) {
    totals.marks.push_back(Mark::impossible_blocks);
  }
  return {std::move(totals)};
}

} // namespace residency::inline result
