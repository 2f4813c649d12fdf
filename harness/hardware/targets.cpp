#include "hardware/targets.hpp"

#include "util/text.hpp"

#include <algorithm>

// Every hardware constant of the model. docs/model.md gives the evidence for each.

namespace residency::inline hardware {
namespace {

constexpr int kib = 1024;

struct AmdRow {
  std::string_view targets;
  int waves_per_simd;
  int vgprs_per_simd; // In the default wave size, as is the granule.
  int vgpr_granule;
  int lds_per_cu;
  int lds_per_block;
  int lds_granule;
  int barriers_per_cu;
};

// Slots, VGPRs, per-block LDS and barriers: LLVM's AMDGPUBaseInfo.cpp. LDS pools and granules:
// Mesa's ac_gpu_info.c, and for gfx950 CLR's device.cpp and ROCdbgapi. gfx1154 and later targets
// that LLVM 22 lacks, and gfx1250's LDS granule: LLVM's PRs 167614, 187735, 214513 and 222615.
// clang-format off
constexpr auto amd_rows = std::to_array<AmdRow>({
    {"gfx600 gfx601 gfx602",                                    10,  256,  4,  64 * kib,  32 * kib,  256, 16},
    {"gfx700 gfx701 gfx702 gfx703 gfx704 gfx705",               10,  256,  4,  64 * kib,  64 * kib,  512, 16},
    {"gfx801 gfx802 gfx803 gfx805 gfx810",                      10,  256,  4,  64 * kib,  64 * kib,  512, 16},
    {"gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90c",        10,  256,  4,  64 * kib,  64 * kib,  512, 16},
    {"gfx90a gfx940 gfx941 gfx942",                              8,  512,  8,  64 * kib,  64 * kib,  512, 16},
    {"gfx950",                                                   8,  512,  8, 160 * kib, 160 * kib, 1280, 16},
    {"gfx1010 gfx1011 gfx1012 gfx1013",                         20, 1024,  8, 128 * kib,  64 * kib,  512, 32},
    {"gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036", 16, 1024, 16, 128 * kib,  64 * kib, 1024, 32},
    {"gfx1100 gfx1101 gfx1151 gfx1200 gfx1201",                 16, 1536, 24, 128 * kib,  64 * kib, 1024, 32},
    {"gfx1102 gfx1103 gfx1150 gfx1152 gfx1153",                 16, 1024, 16, 128 * kib,  64 * kib, 1024, 32},
    {"gfx1154 gfx1170 gfx1171 gfx1172",                         16, 1024, 16, 128 * kib,  64 * kib, 1024, 32},
    {"gfx1250 gfx1251",                                         16, 1024, 16, 320 * kib, 320 * kib, 2048, 16},
    {"gfx1310",                                                 16, 1024, 16, 192 * kib, 192 * kib, 1024, 32},
});
// clang-format on

struct GenericRow {
  std::string_view name;
  std::string_view compiled_as;
  Doubt doubt;
};

const std::vector<GenericRow> &generic_rows() {
  static const std::vector<GenericRow> rows{
      {"gfx9-generic", "gfx900", {}},
      {"gfx9-4-generic",
       "gfx942",
       {Constant::lds_per_cu, 160 * kib, "on gfx950 this code has 160 KiB of LDS per CU"}},
      {"gfx10-1-generic", "gfx1010", {}},
      {"gfx10-3-generic", "gfx1030", {}},
      {"gfx11-generic",
       "gfx1102",
       {Constant::vgprs_per_simd, 1536,
        "on gfx1100, gfx1101 and gfx1151 this code has half as many VGPRs again"}},
      {"gfx11-7-generic", "gfx1170", {}},
      {"gfx12-generic", "gfx1200", {}},
      {"gfx12-5-generic", "gfx1250", {}},
  };
  return rows;
}

struct NvidiaRow {
  std::string_view targets;
  int warps_per_sm;
  int blocks_per_sm;
  int shared_per_sm; // The largest carve-out.
  int shared_granule;
  int shared_reserve;
  int named_barriers; // 0 where they set no limit.
};

// CUDA 13.0's cuda_occupancy.h, and for the warps what ptxas accepts.
// clang-format off
constexpr auto nvidia_rows = std::to_array<NvidiaRow>({
    {"sm_50 sm_60",         64, 32,  64 * kib, 256,   0,  0},
    {"sm_52 sm_61",         64, 32,  96 * kib, 256,   0,  0},
    {"sm_70 sm_72",         64, 32,  96 * kib, 256,   0,  0},
    {"sm_75",               32, 16,  64 * kib, 256,   0,  0},
    {"sm_80",               64, 32, 164 * kib, 128, kib,  0},
    {"sm_86 sm_88",         48, 16, 100 * kib, 128, kib,  0},
    {"sm_87",               48, 16, 164 * kib, 128, kib,  0},
    {"sm_89",               48, 24, 100 * kib, 128, kib,  0},
    {"sm_90 sm_100 sm_103", 64, 32, 228 * kib, 128, kib, 64},
    {"sm_101 sm_110",       48, 24, 228 * kib, 128, kib, 24},
    {"sm_120 sm_121",       48, 24, 100 * kib, 128, kib, 24},
});
// clang-format on

std::vector<Doubt> amd_doubts(Isa isa) {
  std::vector<Doubt> doubts;
  if (isa.major <= 8) {
    doubts.push_back({Constant::sgpr_reserve, 0,
                      "the trap handler's 16 SGPRs have not been measured before gfx9"});
  }
  if (isa.major == 6) {
    doubts.push_back(
        {Constant::lds_per_cu, 32 * kib, "Mesa gives gfx6 64 KiB of LDS per CU, and LLVM 32 KiB"});
  }
  if (isa.is(8, 0, 3)) {
    doubts.push_back({Constant::waves_per_simd, 8,
                      "Mesa gives Polaris 8 waves per SIMD; LLVM and Linux give all gfx803 10"});
  }
  if (isa.major == 10 && isa.minor == 1) {
    doubts.push_back({Constant::lds_granule, 1024,
                      "Mesa gives gfx101x an LDS granule of 512 bytes, and HIP 1024"});
  }
  if (isa.is_gfx125x()) {
    doubts.push_back(
        {std::nullopt, 0, "every gfx125x constant is provisional: the sources conflict"});
  }
  if (isa.is(11, 5, 4) || (isa.major == 11 && isa.minor == 7)) {
    doubts.push_back(
        {std::nullopt, 0,
         "only the VGPRs of this target have a source; the other constants are gfx1150's"});
  }
  if (isa.major == 13) {
    doubts.push_back(
        {std::nullopt, 0,
         "only the VGPRs and LDS of gfx13 have a source; the other constants are RDNA's"});
  }
  return doubts;
}

Architecture from_row(const AmdRow &row, const std::string &target) {
  const Isa isa = Isa::parse(target.c_str());
  Architecture result{
      .target = target,
      .unit = isa.has_modes() ? Unit::wgp : Unit::cu,
      .has_modes = isa.has_modes(),
      .wave_size = isa.default_wave_size(),
      .waves_per_simd = row.waves_per_simd,
      .vgprs_per_simd = row.vgprs_per_simd,
      .vgpr_granule = row.vgpr_granule,
      .vgprs_per_wave = isa.is_gfx125x() ? 1024 : 256,
      .agpr_file = isa.agpr_file(),
      // The addressable registers with the most extras, as a descriptor rounds them.
      .sgprs_per_wave = isa.major >= 10 ? 108 : 112,
      .forced_sgprs = isa.forced_sgprs(),
      .lds_per_cu = row.lds_per_cu,
      .lds_per_block = row.lds_per_block,
      .lds_granule = row.lds_granule,
      .barriers_per_cu = row.barriers_per_cu,
      .doubts = amd_doubts(isa)};
  // From gfx10 each wave has a fixed share of SGPRs, and a queue may fill every slot.
  if (isa.major < 10) {
    result.sgprs_per_simd = isa.major >= 8 ? 800 : 512; // LLVM, Mesa
    result.sgpr_granule = isa.major >= 8 ? 16 : 8;      // LLVM, Mesa
    result.sgpr_reserve = 16;                           // rocm-systems PR 10618, ROCdbgapi
    result.waves_per_engine_per_queue = 512;            // Linux kfd_queue.c
  }
  return result;
}

std::vector<int> carveouts_below(int pool_bytes, int sm) {
  const int least_bytes = sm == 75 ? 32 * kib : 0;
  std::vector<int> sizes;
  for (const int size_kib : {0, 8, 16, 32, 64, 100, 132, 164, 196}) {
    if (size_kib * kib >= least_bytes && size_kib * kib < pool_bytes) {
      sizes.push_back(size_kib * kib);
    }
  }
  return sizes;
}

Architecture from_row(const NvidiaRow &row, const std::string &target) {
  Architecture result{.target = target,
                      .vendor = Vendor::nvidia,
                      .unit = Unit::sm,
                      .wave_size = 32,
                      .waves_per_simd = row.warps_per_sm / 4,
                      .vgprs_per_simd = 512, // 65536 registers over 4 partitions and 32 lanes
                      .vgpr_granule = 8,
                      .vgprs_per_wave = 255,
                      .lds_per_cu = row.shared_per_sm,
                      .lds_per_block = row.shared_per_sm - row.shared_reserve,
                      .lds_granule = row.shared_granule,
                      .lds_reserve = row.shared_reserve,
                      .barriers_per_cu = row.blocks_per_sm,
                      .every_block_takes_a_barrier = true};
  if (row.named_barriers != 0) {
    result.named_barriers_per_cu = row.named_barriers;
  }
  const int sm = sm_number(target);
  if (sm < 70) {
    result.lds_per_block = 48 * kib; // There is no opting in to more before Volta.
  } else {
    result.smaller_carveouts = carveouts_below(row.shared_per_sm, sm);
  }
  if (sm < 75) {
    result.doubts.push_back(
        {std::nullopt, 0, "CUDA 13 cannot target this GPU, so its constants are not all checked"});
  }
  if (sm == 60) {
    result.doubts.push_back(
        {std::nullopt, 0, "sm_60 has two partitions and not four, so it can hold a block more"});
  }
  if (row.shared_reserve != 0 && target != "sm_90") {
    result.doubts.push_back({Constant::lds_reserve, 0,
                             "the driver's 1 KiB of shared memory is measured only on sm_90"});
  }
  return result;
}

template <class Rows>
std::optional<Architecture> find_in(const Rows &rows, std::string_view folded_name) {
  for (const auto &row : rows) {
    for (const std::string_view target : split(row.targets, ' ')) {
      if (folded(target) == folded_name) {
        return from_row(row, std::string{target});
      }
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<Architecture> find_target(std::string_view target) {
  std::string name = folded(without_features(without_triple(target)));
  // nvidia-smi prints a compute capability as 9.0, and PyTorch as (9, 0).
  if (whole_number(name) && target.find_first_of(".,") != std::string_view::npos) {
    name.insert(0, "sm");
  }
  if (name.starts_with("sm")) {
    // sm_90a and sm_100f add instructions, not resources.
    name.erase(name.find_last_not_of("af") + 1);
    return find_in(nvidia_rows, name);
  }
  for (const GenericRow &generic : generic_rows()) {
    if (folded(generic.name) == name) {
      auto result = find_in(amd_rows, generic.compiled_as);
      if (result) {
        result->target = generic.name;
        if (generic.doubt.constant) {
          result->doubts.push_back(generic.doubt);
        }
      }
      return result;
    }
  }
  return find_in(amd_rows, name);
}

int sm_number(std::string_view target) {
  return target.starts_with("sm_") ? whole_number(target.substr(3)).value_or(0) : 0;
}

void take_limits_of_settings(Architecture &architecture) {
  if (const std::optional<Architecture> built_in = find_target(architecture.target)) {
    architecture.named_barriers_per_cu = built_in->named_barriers_per_cu;
    architecture.smaller_carveouts = built_in->smaller_carveouts;
  }
}

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  const auto add = [&](const auto &row) {
    const auto targets = split(row.targets, ' ');
    names.insert(names.end(), targets.begin(), targets.end());
  };
  std::ranges::for_each(amd_rows, add);
  for (const GenericRow &generic : generic_rows()) {
    names.emplace_back(generic.name);
  }
  std::ranges::for_each(nvidia_rows, add);
  return names;
}

} // namespace residency::inline hardware
