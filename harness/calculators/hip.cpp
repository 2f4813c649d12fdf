#include "calculators/rules.hpp"

#include "util/rounding.hpp"

#include <algorithm>
#include <utility>

namespace residency::calculators {
namespace {

// CLR's hip_platform.cpp has 8 slots before gfx10 and 16 from it, and one CU's LDS even for a WGP.
// It has no LDS granule, barrier limit or trap reserve.

// The register files of HIP 6.3 are in CLR's rocdevice.cpp.
constexpr auto hip_6_rows = std::to_array<BeliefRow>({
    {"gfx801 gfx802 gfx803 gfx805 gfx810", 8, 256, 4, 64 * kib},
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic", 8, 256, 4, 64 * kib},
    {"gfx90a gfx940 gfx941 gfx942 gfx9-4-generic", 8, 512, 8, 64 * kib},
    {"gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic", 16, 1024, 8, 64 * kib},
    {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic", 16, 1024, 16,
     64 * kib},
    {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 gfx12-generic", 16, 1536, 24, 64 * kib},
    {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic", 16, 1024, 16, 64 * kib},
});

// HIP 7 takes them from COMGR's table, which gave gfx10 a quarter of its file.
constexpr auto hip_7_rows = std::to_array<BeliefRow>({
    {"gfx801 gfx802 gfx803 gfx805 gfx810", 8, 256, 4, 64 * kib},
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic", 8, 256, 4, 64 * kib},
    {"gfx90a gfx940 gfx941 gfx942 gfx9-4-generic", 8, 512, 8, 64 * kib},
    {"gfx950", 8, 512, 8, 160 * kib},
    {"gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic", 16, 256, 8, 64 * kib},
    {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic", 16, 256, 8,
     64 * kib},
    {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 gfx12-generic", 16, 1536, 24, 64 * kib},
    {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic", 16, 1024, 16, 64 * kib},
    {"gfx1250 gfx1251", 16, 1024, 16, 320 * kib},
});

/// CLR rounds with a bit mask, which is right only for a power of two. With a granule of 24, it
/// gives 88 VGPRs fewer waves than 96.
void round_vgprs_by_mask(Rule &rule) {
  const int granule = std::exchange(rule.believed.vgpr_granule, 1);
  rule.believed.vgprs_per_wave += granule;
  rule.as_counted = [granule](Kernel kernel) {
    kernel.vgprs = round_up_by_mask(std::max(1, kernel.vgprs), granule);
    return kernel;
  };
}

std::optional<Rule> rule_from(std::span<const BeliefRow> rows, const Chip &chip, Mode mode) {
  std::optional<Architecture> believed = believed_of(rows, chip);
  if (!believed) {
    return std::nullopt;
  }
  if (Isa::parse(believed->target.c_str()).major < 10) {
    believed->sgprs_per_simd = 800;
    believed->sgpr_granule = 16;
  }
  Rule rule{.believed = in_mode(*believed, mode), .fails_without_waves = true};
  rule.believed.lds_per_cu = believed->lds_per_cu;
  if (believed->has_modes) {
    round_vgprs_by_mask(rule);
  }
  return rule;
}

} // namespace

std::optional<Rule> hip_6(const Chip &chip, Mode mode) {
  // It takes the wave size from the device, and so counts a wave64 kernel on RDNA as wave32.
  std::optional<Rule> rule = rule_from(hip_6_rows, chip, {.cu_mode = mode.cu_mode});
  if (rule && rule->believed.has_modes) {
    // It looks for "true" in .workgroup_processor_mode, where clang writes 1, and so takes every
    // kernel to be in CU mode.
    rule->believed.simds_per_cu = 2;
  }
  return rule;
}

std::optional<Rule> hip_7(const Chip &chip, Mode mode) { return rule_from(hip_7_rows, chip, mode); }

} // namespace residency::calculators
