#include "model/device_fill.hpp"

#include <algorithm>

namespace residency::inline model {
namespace {

/// A WGP is two CUs to a kernel in CU mode.
int cus_per_unit(const Chip &chip, Mode mode) {
  return mode.cu_mode && chip.architecture.unit == Unit::wgp ? 2 : 1;
}

} // namespace

std::optional<int> blocks_per_engine(const Chip &chip, int waves_per_block, int streams) {
  const std::optional<int> waves_per_queue = chip.architecture.waves_per_engine_per_queue;
  if (!waves_per_queue || !chip.engines) {
    return std::nullopt;
  }
  return std::min(streams, chip.hardware_queues) * (*waves_per_queue / waves_per_block);
}

double blocks_on_device(const Chip &chip, double blocks_per_cu, int waves_per_block,
                        const Request &request) {
  const double blocks_per_unit = blocks_per_cu * cus_per_unit(chip, request.kernel.mode);
  const std::optional<int> per_engine = blocks_per_engine(chip, waves_per_block, request.streams);
  if (!per_engine) {
    return chip.cus * blocks_per_unit;
  }
  double blocks = 0;
  for (const int cus : engine_sizes(chip)) {
    blocks += std::min<double>(cus * blocks_per_unit, *per_engine);
  }
  return blocks;
}

DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, Mode mode, int streams) {
  const Request request{.kernel = {.mode = mode}, .streams = streams};
  const auto total = [&](int blocks_per_cu) {
    return static_cast<int>(
        blocks_on_device(chip, blocks_per_cu, occupancy.waves_per_block, request));
  };
  const int blocks = total(occupancy.blocks_per_cu);
  const int on_full_cus = chip.cus * cus_per_unit(chip, mode) * occupancy.blocks_per_cu;
  return {blocks, total(occupancy.blocks_per_cu_min), blocks < on_full_cus};
}

} // namespace residency::inline model
