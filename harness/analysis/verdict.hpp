#pragma once

#include "model/occupancy.hpp"
#include "result/result.hpp"

#include <optional>

namespace residency::analysis {

enum class Verdict {
  exact,       ///< Every CU held what was predicted, but for stalls that are known.
  close,       ///< The counter's total is within 1%.
  placement,   ///< Fewer fitted, but no fewer than uneven blocks can leave room for.
  unfilled,    ///< The fullest CU held what was predicted, and others held fewer.
  lower_bound, ///< No CU reached a limit of its own, and none held more than was predicted.
  wrong,
};
constexpr auto names_of(Verdict /*tag*/) {
  return std::to_array<std::string_view>(
      {"exact", "close", "placement", "unfilled", "lower_bound", "wrong"});
}

struct Span {
  int least = 0;
  int most = 0;
};

/// What one point shows of how much a CU holds.
struct Evidence {
  Request request;
  int waves_per_block = 0;
  int cus = 0;   ///< In the kernel's mode.
  int waves = 0; ///< On the whole device. 0 if the block cannot launch.
  bool saturated = false;
  std::optional<int> launched_blocks{}; ///< The most that a fixed grid can have resident at once.
  std::optional<Span> blocks_per_cu{};
  std::optional<Span> waves_per_engine{};

  /// With two kernels, the figures above are of the second, on the CUs that held this many blocks
  /// of the first, which is the most that any held.
  std::optional<int> first_blocks_per_cu{};
};

/// The evidence of a request that is yet to be counted, which gives only its shape.
Evidence shape_of(const Request &request, const DeviceIdentity &device, const Settings &settings);

/// Nothing if the point cannot judge a prediction.
std::optional<Evidence> evidence_of(const Point &point, const DeviceIdentity &device,
                                    const Settings &settings);

/// The waves that a device would show if each CU could hold `blocks_per_cu`, given its queue limit,
/// its stalls and the grid.
long long waves_on_device(const Evidence &seen, const Chip &chip, double blocks_per_cu);

/// Whether the queue limit held back every engine, so that a CU may hold more than was seen.
bool is_held_by_queues(const Evidence &seen, const Chip &chip);

/// The one rule by which any answer for a CU is judged. `model` gives only the placement range,
/// which is the same for every calculator.
Verdict verdict_of(const Evidence &seen, const Chip &chip, double claimed_blocks_per_cu,
                   const std::optional<Occupancy> &model);

} // namespace residency::analysis
