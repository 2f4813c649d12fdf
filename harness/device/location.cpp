#include "device/location.hpp"

// The fields are those of Linux's register headers (gc_*_sh_mask.h). The units of the sizes are
// those of its trap handlers (cwsr_trap_handler_gfx*.asm).

namespace residency::device {
namespace {

constexpr unsigned die_word = 32;

IdLayout hw_id_layout(Isa isa) {
  IdLayout layout{.engine = {13, 2},
                  .array = {12, 1},
                  .cu = {8, 4},
                  .simd = {4, 2},
                  .slot = {0, 4},
                  .vgprs = {{8, 6}, 4, 1},
                  .sgprs = {{24, 4}, 16, 1},
                  .lds = {{12, 9}, 256}};
  if (isa.agpr_file() != AgprFile::none) {
    layout.engine.width = 3;
  }
  if (isa.agpr_file() == AgprFile::unified) {
    layout.vgprs = {{6, 6}, 8, 1};
  }
  if (isa.is_gfx94x()) {
    layout.die = {die_word, 4};
    layout.lds.field.width = isa.minor >= 5 ? 11 : 9;
  }
  return layout;
}

IdLayout hw_id1_layout(Isa isa) {
  IdLayout layout{.engine = {18, isa.major == 10 ? 2U : 3U},
                  .array = {16, 1},
                  .cu = {10, 4},
                  .simd = {8, 2},
                  .slot = {0, 5},
                  .vgprs = {{isa.major == 10 ? 8U : 12U, 8}, 4, 1},
                  .lds = {{12, 9}, isa.major >= 12 ? 512 : 256}};
  if (isa.is_gfx125x()) {
    layout.engine = {die_word, 4};
    layout.die = {die_word + 16, 4};
    layout.vgprs = {}; // Its unit is not known.
    layout.lds.unit = 1024;
  }
  return layout;
}

} // namespace

// A newer target is read like the newest known. The census checks whether that is credible.
IdLayout amd_layout(Isa isa) { return isa.major >= 10 ? hw_id1_layout(isa) : hw_id_layout(isa); }

// The probe packs %smid above %warpid, whose low bits are the scheduler's number.
IdLayout nvidia_layout() { return {.cu = {8, 12}, .simd = {0, 2}, .slot = {2, 6}}; }

IdLayout roomy_layout() {
  return {.die = {die_word + 12, 4},
          .engine = {die_word, 12},
          .cu = {9, 12},
          .simd = {6, 3},
          .slot = {0, 6}};
}

IdLayout in_mode(IdLayout layout, Mode mode) {
  if (mode.cu_mode) {
    layout.half = {layout.simd.lowest, 1};
    layout.simd = {layout.simd.lowest + 1, layout.simd.width - 1};
  }
  return layout;
}

Location decode(const IdLayout &layout, WaveId id) {
  const std::uint64_t word = as_one_word(id);
  return {layout.die.from(word),
          layout.engine.from(word),
          (layout.array.from(word) << layout.cu.width) + layout.cu.from(word),
          layout.half.from(word),
          layout.simd.from(word),
          layout.slot.from(word)};
}

WaveId encode(const IdLayout &layout, const Location &location) {
  const std::uint64_t word =
      layout.die.holding(location.die) | layout.engine.holding(location.engine) |
      layout.array.holding(location.cu >> layout.cu.width) | layout.cu.holding(location.cu) |
      layout.half.holding(location.half) | layout.simd.holding(location.simd) |
      layout.slot.holding(location.slot);
  return {static_cast<Word>(word), static_cast<Word>(word >> die_word)};
}

AllocationSeen decode_allocation(const IdLayout &layout, Word gpr_allocation, Word lds_allocation) {
  // A register that reads as zero throughout is not implemented.
  const auto size = [](const SizeField &size_field, Word word) {
    return word == 0 ? 0 : (size_field.field.from(word) + size_field.bias) * size_field.unit;
  };
  return {size(layout.vgprs, gpr_allocation), size(layout.sgprs, gpr_allocation),
          size(layout.lds, lds_allocation)};
}

} // namespace residency::device
