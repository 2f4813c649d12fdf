#include "calculators/rules.hpp"

#include "util/text.hpp"

namespace residency::calculators {

/// One rule for every AMD GPU. It knows nothing of waves or SIMDs, so each thread counts as a wave
/// on a single SIMD.
std::optional<Rule> cycles(const Chip &chip, Mode /*mode*/) {
  if (Isa::parse(lower_case(chip.architecture.target).c_str()).major == 0) {
    return std::nullopt;
  }
  return Rule{.believed = {.target = chip.architecture.target,
                           .wave_size = 1,
                           .simds_per_cu = 1,
                           .waves_per_simd = 1 << 20,
                           .vgprs_per_simd = 65536,
                           .vgprs_per_wave = 255,
                           .barriers_per_cu = 64,
                           .every_block_takes_a_barrier = true}};
}

} // namespace residency::calculators
