#include "calculators/rules.hpp"

namespace residency::calculators {
namespace {

// occ.sh has no SGPRs, barriers or LDS granule.
constexpr auto rows = std::to_array<BeliefRow>({
    {"gfx90a gfx940 gfx941 gfx942 gfx9-4-generic", 8, 512, 8, 64 * kib},
    {"gfx950", 8, 512, 8, 160 * kib},
});

} // namespace

std::optional<Rule> triton(const Chip &chip, Mode mode) {
  const std::optional<Architecture> believed = believed_of(rows, chip);
  return believed ? std::optional{Rule{.believed = in_mode(*believed, mode)}} : std::nullopt;
}

} // namespace residency::calculators
