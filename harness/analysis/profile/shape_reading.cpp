#include "analysis/profile/shape_reading.hpp"

#include "model/occupancy.hpp"

namespace residency::analysis {
namespace {

using imports::Halving;
using imports::LaunchShape;
using imports::LdsPart;

/// Only the sum matters in a unified file, and neither part may be more than a wave can name.
Kernel with_registers(Kernel kernel, int vgprs, int agprs, const Architecture &architecture) {
  const bool is_unified = architecture.agpr_file == AgprFile::unified;
  const int most = architecture.vgprs_per_wave;
  kernel.vgprs = is_unified ? std::min(most, std::max(vgprs, vgprs + agprs - most)) : vgprs;
  kernel.agprs = is_unified ? vgprs + agprs - kernel.vgprs : 0;
  return kernel;
}

Mode mode_of(const LaunchShape &shape, const Architecture &architecture) {
  // Only a wave64 descriptor counts VGPRs in fours.
  const bool is_wave64 = shape.wave_size == 64 || shape.vgprs.value_or(0) % 8 == 4;
  return {.wave_size = architecture.has_modes && is_wave64 ? 64 : 0};
}

void allow_for_halving(int printed, Halving halving, const Architecture &architecture,
                       ShapeReading &reading) {
  const Kernel doubled = with_registers(reading.lightest, 2 * printed, 0, architecture);
  if (!occupancy_of(architecture, doubled).launchable()) {
    return; // It did launch, so the count is whole.
  }
  reading.footprint.allocated = doubled;
  reading.heaviest = doubled;
  if (halving == Halving::certain) {
    reading.lightest = doubled;
  } else {
    reading.gaps.insert(Gap::halved_vgprs);
  }
}

ShapeReading registers_in(const LaunchShape &shape, int block, const Architecture &architecture) {
  // From gfx10 every profiler prints 128 SGPRs, whatever the kernel has.
  const int most_sgprs = architecture.sgprs_per_simd ? architecture.sgprs_per_wave : 0;
  const Kernel bare{.block = block,
                    .sgprs = std::min(shape.sgprs.value_or(0), most_sgprs),
                    .mode = mode_of(shape, architecture)};
  const Kernel printed =
      with_registers(bare, shape.vgprs.value_or(0), shape.accumulators.value_or(0), architecture);
  ShapeReading reading{
      .footprint = {.allocated = printed}, .lightest = printed, .heaviest = printed};
  const int most = architecture.vgprs_per_wave;
  if (!shape.vgprs) {
    reading.heaviest = with_registers(bare, most, most, architecture);
    reading.heaviest.sgprs = most_sgprs;
    reading.gaps.insert(Gap::registers);
  } else if (shape.halving != Halving::none) {
    allow_for_halving(*shape.vgprs, shape.halving, architecture, reading);
  } else if (architecture.agpr_file == AgprFile::unified && !shape.accumulators) {
    reading.heaviest.agprs = most;
    reading.gaps.insert(Gap::agprs);
  }
  return reading;
}

void set_lds(int bytes, std::optional<Gap> gap, const Architecture &architecture,
             ShapeReading &reading) {
  reading.dynamic_lds_bytes = bytes - reading.footprint.allocated.lds_bytes;
  reading.lightest.lds_bytes = bytes;
  reading.heaviest.lds_bytes = gap ? architecture.most_lds_bytes().value_or(bytes) : bytes;
  if (gap) {
    reading.gaps.insert(*gap);
  }
}

/// gfx950's granule is no multiple of the 512 bytes to which profilers round.
void allow_for_rounded_lds(const Architecture &architecture, ShapeReading &reading) {
  const Architecture in_its_mode = in_mode(architecture, reading.lightest.mode);
  const int blocks = occupancy_of(in_its_mode, reading.lightest).blocks_per_cu;
  const int least_bytes = reading.lightest.lds_bytes - imports::printed_lds_granule + 1;
  reading.lightest.lds_bytes = std::max(least_bytes, reading.footprint.allocated.lds_bytes);
  if (occupancy_of(in_its_mode, reading.lightest).blocks_per_cu != blocks) {
    reading.gaps.insert(Gap::rounded_lds);
  }
}

bool is_whole(LdsPart part) { return part == LdsPart::whole || part == LdsPart::whole_rounded; }

} // namespace

ShapeReading reading_of(const LaunchShape &shape, int block, const Architecture &architecture) {
  ShapeReading reading = registers_in(shape, block, architecture);
  reading.footprint.stated = reading.footprint.allocated;
  reading.footprint.max_block = max_block_threads;
  reading.footprint.scratch_bytes = shape.scratch_bytes;

  std::optional<Gap> lds_gap;
  if (!shape.lds_bytes || !is_whole(shape.lds_part)) {
    const bool has_dynamic_part = shape.lds_bytes && shape.lds_part == LdsPart::dynamic;
    lds_gap = has_dynamic_part ? Gap::static_lds : Gap::dynamic_lds;
  }
  set_lds(shape.lds_bytes.value_or(0), lds_gap, architecture, reading);
  if (shape.lds_part == LdsPart::whole_rounded || shape.lds_part == LdsPart::static_rounded) {
    allow_for_rounded_lds(architecture, reading);
  }
  if (architecture.has_modes) {
    reading.gaps.insert(Gap::mode);
  }
  return reading;
}

ShapeReading reading_of(const LaunchShape &shape, int block, const Architecture &architecture,
                        const binary::Footprint &compiled) {
  ShapeReading reading{.footprint = compiled};
  Kernel &kernel = reading.footprint.allocated;
  kernel.block = block;
  reading.lightest = kernel;
  reading.heaviest = kernel;

  const int compiled_bytes = kernel.lds_bytes + compiled.dynamic_lds_bytes.value_or(0);
  const bool rounds_to_printed =
      round_up(compiled_bytes, imports::printed_lds_granule) == shape.lds_bytes;
  if (!shape.lds_bytes || shape.lds_part == LdsPart::static_rounded) {
    const auto gap = compiled.dynamic_lds_bytes ? std::nullopt : std::optional{Gap::dynamic_lds};
    set_lds(compiled_bytes, gap, architecture, reading);
  } else if (shape.lds_part == LdsPart::dynamic) {
    set_lds(kernel.lds_bytes + *shape.lds_bytes, std::nullopt, architecture, reading);
  } else if (shape.lds_part == LdsPart::whole) {
    set_lds(*shape.lds_bytes, std::nullopt, architecture, reading);
  } else if (compiled.dynamic_lds_bytes && rounds_to_printed) {
    set_lds(compiled_bytes, std::nullopt, architecture, reading);
  } else {
    set_lds(*shape.lds_bytes, std::nullopt, architecture, reading);
    allow_for_rounded_lds(architecture, reading);
  }
  return reading;
}

} // namespace residency::analysis
