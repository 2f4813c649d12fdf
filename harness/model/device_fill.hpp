#pragma once

#include "hardware/request.hpp"
#include "model/occupancy.hpp"

// What happens above a CU. It takes any calculator's answer for one CU.
namespace residency::inline model {

/// The waves of this kernel that one queue can have in one engine. Absent if nothing limits that.
std::optional<int> waves_per_engine_per_queue(const Chip &chip, const Kernel &kernel);

/// The blocks that the queues of the request's streams allow in one engine.
std::optional<int> blocks_per_engine(const Chip &chip, int waves_per_block, const Request &request);

/// Rules above a CU that have not been measured, and would hold the kernel below `occupancy`.
std::vector<std::string> doubts_above_a_cu(const Chip &chip, const Kernel &kernel,
                                           const Occupancy &occupancy);

/// The blocks on a whole device. They differ only if a full engine stalls its die.
struct DeviceBlocks {
  double without_stalls = 0;
  double expected = 0; ///< If each die starts from its first engine.
  double least = 0;    ///< If it starts from another.
};

/// If each CU could hold `blocks_per_cu`.
DeviceBlocks blocks_on_device(const Chip &chip, double blocks_per_cu, int waves_per_block,
                              const Request &request);

struct DeviceOccupancy {
  int cus = 0; ///< In the unit of the kernel's mode.
  int blocks = 0;
  int blocks_min = 0;
  bool queue_limited = false;
  bool stalled = false; ///< A full engine keeps others from filling.
};

DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, const Request &request);

/// For a kernel that has no scratch.
inline DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, Mode mode,
                                 int streams) {
  return on_device(chip, occupancy, Request{.kernel = {.mode = mode}, .streams = streams});
}

} // namespace residency::inline model
