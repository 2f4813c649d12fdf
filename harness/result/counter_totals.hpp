#pragma once

#include "result/result.hpp"

namespace residency {

/// Sets `saturated` and the marks of a counter point, from its totals and its grid.
inline void judge_counter_totals(Point &point, const DeviceIdentity &device, int grid) {
  const long block_waves = waves_per_block(device, point.request.kernel);
  const int queues = std::min(point.request.streams, device.hardware_queues);
  point.saturated = point.waves < block_waves * grid * queues;
  // Blocks start while others drain, so the counter can see more of them than there are slots for.
  const long blocks_that_fit = device.advertised.waves_per_cu / block_waves * device.cus;
  if (point.blocks > blocks_that_fit && point.blocks * block_waves > point.waves) {
    point.marks.push_back(Mark::impossible_blocks);
  }
}

} // namespace residency
