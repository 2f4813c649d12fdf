#include "calculators/calculator.hpp"
#include "calculators/rules.hpp"
#include "util/rounding.hpp"

#include <algorithm>

namespace residency::calculators {
namespace {

// LLVM 22's AMDGPUBaseInfo.cpp. It does not round LDS.
constexpr auto rows = std::to_array<BeliefRow>({
    {"gfx600 gfx601 gfx602", 10, 256, 4, 32 * kib, 1, 16},
    {"gfx700 gfx701 gfx702 gfx703 gfx704 gfx705", 10, 256, 4, 64 * kib, 1, 16},
    {"gfx801 gfx802 gfx803 gfx805 gfx810", 10, 256, 4, 64 * kib, 1, 16},
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic", 10, 256, 4, 64 * kib, 1, 16},
    {"gfx90a gfx940 gfx941 gfx942 gfx9-4-generic", 8, 512, 8, 64 * kib, 1, 16},
    {"gfx950", 8, 512, 8, 160 * kib, 1, 16},
    {"gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic", 20, 1024, 8, 128 * kib, 1, 32},
    {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic", 16, 1024, 16,
     128 * kib, 1, 32},
    {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 gfx12-generic", 16, 1536, 24, 128 * kib, 1, 32},
    {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic", 16, 1024, 16, 128 * kib, 1, 32},
    {"gfx1250 gfx1251", 16, 1024, 16, 320 * kib, 1, 16},
});

/// Its gfx6 and gfx7 table ends at five waves.
Kernel with_sgprs_for_five_waves(Kernel kernel) {
  constexpr int most_sgprs = 96;
  kernel.sgprs = std::min(kernel.sgprs, most_sgprs);
  return kernel;
}

} // namespace

std::optional<Rule> llvm_22(const Chip &chip, Mode mode) {
  std::optional<Architecture> believed = believed_of(rows, chip);
  if (!believed) {
    return std::nullopt;
  }
  const int major = Isa::parse(believed->target.c_str()).major;
  if (major < 10) {
    // Its gfx8 and gfx9 table steps at 80, 88 and 100, which is the file over the bare count.
    believed->sgprs_per_simd = major >= 8 ? 800 : 512;
    believed->sgpr_granule = major >= 8 ? 1 : 8;
  }
  if (believed->has_modes) {
    believed->lds_per_block = 64 * kib;
  }
  Rule rule{.believed = in_mode(*believed, mode)};
  if (major < 8) {
    rule.as_counted = with_sgprs_for_five_waves;
  }
  return rule;
}

int compiler_waves_per_simd(const Occupancy &occupancy) {
  int blocks = occupancy.bound(Resource::waves).value_or(0);
  for (const Resource resource : {Resource::lds, Resource::barriers}) {
    blocks = std::min(blocks, occupancy.bound(resource).value_or(blocks));
  }
  const int waves_per_simd = divide_up(blocks * occupancy.waves_per_block, occupancy.simds_per_cu);
  return std::min(occupancy.register_waves_per_simd, waves_per_simd);
}

} // namespace residency::calculators
