#include "analysis/profile/ceiling.hpp"

#include "analysis/inspect/finding.hpp"
#include "analysis/profile/shape_reading.hpp"
#include "model/device_fill.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <limits>

namespace residency::analysis {
namespace {

/// A launch is on one stream.
DeviceOccupancy on_one_stream(const Chip &chip, const Occupancy &occupancy, Mode mode) {
  return on_device(chip, occupancy, mode, 1);
}

Occupancy occupancy_on(const Chip &chip, const Kernel &kernel) {
  return occupancy_of(in_mode(chip.architecture, kernel.mode), kernel);
}

std::vector<ShapeReading> readings_of(const imports::LaunchShape &shape, const Chip &chip,
                                      std::span<const binary::Footprint> compiled) {
  std::vector<ShapeReading> readings;
  for (const binary::Footprint &footprint : compiled) {
    if (!shape.block && !footprint.has_required_block) {
      return {};
    }
    const int block = shape.block.value_or(footprint.allocated.block);
    readings.push_back(reading_of(shape, block, chip.architecture, footprint));
  }
  if (readings.empty() && shape.block) {
    readings.push_back(reading_of(shape, *shape.block, chip.architecture));
  }
  return readings;
}

void set_bounds(std::span<const ShapeReading> readings, const Chip &chip, Ceiling &ceiling) {
  const auto widen = [](CountBounds &bounds, int count) {
    bounds = {std::min(bounds.least, count), std::max(bounds.most, count)};
  };
  ceiling.blocks_per_cu = {.least = std::numeric_limits<int>::max()};
  ceiling.device_block_bounds = ceiling.blocks_per_cu;
  for (const ShapeReading &reading : readings) {
    for (const Kernel &kernel : {reading.lightest, reading.heaviest}) {
      Occupancy occupancy = occupancy_on(chip, kernel);
      occupancy.blocks_per_cu = std::max(1, occupancy.blocks_per_cu); // It did launch.
      widen(ceiling.blocks_per_cu, occupancy.blocks_per_cu);
      widen(ceiling.device_block_bounds, on_one_stream(chip, occupancy, kernel.mode).blocks);
      ceiling.most_waves_per_simd =
          std::max(ceiling.most_waves_per_simd, occupancy.waves_per_simd());
    }
  }
}

void add_device(const Prediction &prediction, const Chip &chip, Ceiling &ceiling) {
  if (chip.cus == 0) {
    ceiling.gaps.insert(Gap::device_size);
    return;
  }
  const DeviceOccupancy device = on_one_stream(chip, prediction.occupancy, prediction.kernel.mode);
  ceiling.device_blocks = std::max(1, device.blocks);
  if (device.queue_limited && !ceiling.lacks_registers()) {
    ceiling.notes.push_back(text("one queue holds only {} waves, which is fewer than the CUs could",
                                 device.blocks * prediction.occupancy.waves_per_block));
  }
}

void add_prediction(std::span<const ShapeReading> readings, const Chip &chip, Ceiling &ceiling) {
  const ShapeReading &stated =
      *std::ranges::max_element(readings, {}, [&](const ShapeReading &each) {
        return occupancy_on(chip, each.kernel()).blocks_per_cu;
      });
  KernelFinding finding =
      finding_for(stated.footprint, chip, {stated.kernel().block, stated.dynamic_lds_bytes});
  ceiling.notes = std::move(finding.notes);
  for (const ShapeReading &reading : readings) {
    ceiling.gaps.insert(reading.gaps.begin(), reading.gaps.end());
    if (reading.kernel() != stated.kernel()) {
      ceiling.gaps.insert(Gap::several_binaries);
    }
  }
  Prediction &prediction = ceiling.prediction.emplace(std::move(finding.prediction));
  if (!prediction.occupancy.launchable()) {
    ceiling.notes.push_back(
        text("it ran, though by the model it cannot launch: {}. Check the target",
             prediction.why_unlaunchable));
    return;
  }
  if (ceiling.lacks_registers()) {
    prediction.next.reset();
  }
  if (!chip.architecture.smaller_carveouts.empty() && prediction.kernel.lds_bytes > 0) {
    ceiling.gaps.insert(Gap::carveout);
  }
  set_bounds(readings, chip, ceiling);
  add_device(prediction, chip, ceiling);
}

} // namespace

Ceiling ceiling_of(const imports::LaunchShape &shape, const Chip &chip,
                   const std::optional<CompiledKernels::Match> &compiled) {
  Ceiling ceiling;
  std::span<const binary::Footprint> footprints;
  if (compiled) {
    footprints = compiled->footprints;
    if (footprints.empty()) {
      ceiling.gaps.insert(compiled->has_the_name ? Gap::other_binaries : Gap::no_binary);
    }
  }
  const std::vector<ShapeReading> readings = readings_of(shape, chip, footprints);
  if (readings.empty()) {
    ceiling.gaps.insert(Gap::block);
    return ceiling;
  }
  ceiling.is_from_binary = !footprints.empty();
  try {
    add_prediction(readings, chip, ceiling);
  } catch (const InputError &impossible) {
    ceiling.notes = {text("it has no occupancy, since {}. Check the target", impossible.what())};
  }
  constexpr int rdna_sgprs = 128;
  if (shape.sgprs == rdna_sgprs && chip.architecture.sgprs_per_simd) {
    ceiling.notes.emplace_back("it has 128 SGPRs, as only RDNA kernels do. Check the target");
  }
  if (shape.halving == imports::Halving::certain && !ceiling.is_from_binary) {
    ceiling.notes.emplace_back(
        "its VGPRs are doubled, since this profile shows that the profiler halved them");
  }
  return ceiling;
}

} // namespace residency::analysis
