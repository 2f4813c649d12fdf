#pragma once

#include "hardware/request.hpp"
#include "model/occupancy.hpp"

// What happens above a CU. It takes any calculator's answer for one CU.
namespace residency::inline model {

/// The blocks that the queues of these streams allow in one engine. Absent if they set no limit, or
/// the engines are not known.
std::optional<int> blocks_per_engine(const Chip &chip, int waves_per_block, int streams);

/// The blocks on a whole device, if each CU could hold `blocks_per_cu`.
double blocks_on_device(const Chip &chip, double blocks_per_cu, int waves_per_block,
                        const Request &request);

struct DeviceOccupancy {
  int blocks = 0;
  int blocks_min = 0;
  bool queue_limited = false;
};

DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, Mode mode, int streams);

} // namespace residency::inline model
