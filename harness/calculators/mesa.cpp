#include "calculators/rules.hpp"

namespace residency::calculators {
namespace {

// ac_gpu_info.c. It is no guide to gfx90a and its successors.
constexpr auto rows = std::to_array<BeliefRow>({
    {"gfx600 gfx601 gfx602", 10, 256, 4, 64 * kib, 256, 16},
    {"gfx700 gfx701 gfx702 gfx703 gfx704 gfx705", 10, 256, 4, 64 * kib, 512, 16},
    {"gfx801 gfx802 gfx803 gfx805 gfx810", 10, 256, 4, 64 * kib, 512, 16},
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic", 10, 256, 4, 64 * kib, 512,
     16},
    {"gfx1010 gfx1011 gfx1012 gfx1013 gfx10-1-generic", 20, 1024, 8, 128 * kib, 512, 32},
    {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic", 16, 1024, 16,
     128 * kib, 1024, 32},
    {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201 gfx12-generic", 16, 1536, 24, 128 * kib, 1024, 32},
    {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153 gfx11-generic", 16, 1024, 16, 128 * kib, 1024, 32},
});

constexpr auto rows_of_2019 = std::to_array<BeliefRow>({
    {"gfx600 gfx601 gfx602", 10, 256, 4},
    {"gfx700 gfx701 gfx702 gfx703 gfx704 gfx705", 10, 256, 4},
    {"gfx801 gfx802 gfx803 gfx805 gfx810", 10, 256, 4},
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c gfx9-generic", 10, 256, 4},
});

int major_of(const Architecture &believed) { return Isa::parse(believed.target.c_str()).major; }

int lds_per_block_of(const Architecture &believed) {
  return major_of(believed) == 6 ? 32 * kib : 64 * kib;
}

Kernel with_vcc(Kernel kernel) {
  kernel.sgprs += 2;
  return kernel;
}

} // namespace

std::optional<Rule> mesa(const Chip &chip, Mode mode) {
  std::optional<Architecture> believed = believed_of(rows, chip);
  if (!believed) {
    return std::nullopt;
  }
  if (const int major = major_of(*believed); major < 10) {
    believed->sgprs_per_simd = major >= 8 ? 800 : 512;
    believed->sgpr_granule = major >= 8 ? 16 : 8;
  }
  const bool is_polaris = believed->target == "gfx803" && chip.name != "mi8"; // That is Fiji.
  if (is_polaris) {
    believed->waves_per_simd = 8;
  }
  believed->lds_per_block = lds_per_block_of(*believed);
  return Rule{.believed = in_mode(*believed, mode)};
}

std::optional<Rule> mesa_2019(const Chip &chip, Mode mode) {
  std::optional<Architecture> believed = believed_of(rows_of_2019, chip);
  if (!believed) {
    return std::nullopt;
  }
  believed->sgprs_per_simd = major_of(*believed) >= 8 ? 800 : 512;
  believed->sgpr_granule = 8;
  believed->forced_sgprs = 0;
  believed->lds_per_block = lds_per_block_of(*believed);
  return Rule{.believed = in_mode(*believed, mode), .as_counted = with_vcc};
}

} // namespace residency::calculators
