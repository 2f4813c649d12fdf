#include "analysis/profile/gap.hpp"

#include "util/text.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

struct GapRow {
  Gap gap;
  std::string_view keys;
  std::string_view explanation; ///< "{}" is the vendor's word for LDS.
  std::string_view assumption{};
};

constexpr auto gap_rows = std::to_array<GapRow>({
    {Gap::block, "block",
     "The profile has no block size, so there is no occupancy. PyTorch on ROCm has none for a "
     "kernel in a graph, or whose launch it missed. rocprofv3 records it."},
    {Gap::grid, "grid",
     "The profile has no grid, or does not say whether it is in blocks or threads, so there is no "
     "fill."},
    {Gap::registers, "vgprs",
     "The profile has no registers, so the occupancy is a ceiling. Give the code with --binaries."},
    {Gap::halved_vgprs, "vgprs",
     "The profiler may have halved the VGPRs, as rocprofv3 does on gfx950 up to ROCm 7.2. They are "
     "doubled here, and the bounds allow for either. --binaries settles it.",
     "that the VGPRs were halved"},
    {Gap::agprs, "agprs",
     "The profile has no AGPRs, so none are assumed and the occupancy is a ceiling. --binaries "
     "settles it.",
     "no AGPRs"},
    {Gap::dynamic_lds, "lds",
     "The profile leaves out dynamic {}, so none is assumed and the occupancy is a ceiling. "
     "rocprofv3's JSON and database have it, and so does a Triton cache given with --binaries.",
     "no dynamic LDS"},
    {Gap::static_lds, "lds",
     "The profile leaves out static {}, so none is assumed. --binaries settles it.",
     "no static LDS"},
    {Gap::rounded_lds, "lds",
     "The profile rounds {} up to 512 bytes, which here may hide room for one more block.",
     "that the LDS was not rounded"},
    {Gap::several_binaries, "vgprs lds",
     "Several kernels in the binaries fit the launch. The figures are of the one with the most "
     "blocks, and the bounds cover them all.",
     "the lightest of several binaries"},
    {Gap::other_binaries, "",
     "The binaries have kernels of that name, but with other registers, {} or block sizes, so they "
     "are not used. They may be from another build."},
    {Gap::no_binary, "", "The binaries have no kernel of that name for this target."},
    {Gap::mode, "wave_size cu_mode",
     "The profile does not give the kernel's mode, so HIP's default of wave32 and WGP mode is "
     "assumed where nothing shows otherwise. --binaries settles it."},
    {Gap::carveout, "carveout",
     "The profile does not give the carve-out of {}, so the largest is assumed."},
    {Gap::device_size, "",
     "Nothing gives the size of the GPU, so there is no fill, and a grid that is too small goes "
     "unseen. Name the device with --target, such as --target mi300x."},
    {Gap::active_cycles, "",
     "The profile counts waves, but not GRBM_GUI_ACTIVE, so there is no achieved occupancy. Give "
     "the whole folder, or collect that counter too."},
    {Gap::time, "", "Some launches have no time, and add nothing to the shares."},
});

const GapRow &row_of(Gap gap) { return *std::ranges::find(gap_rows, gap, &GapRow::gap); }

} // namespace

std::string explanation_of(Gap gap, Vendor vendor) {
  return text(fmt::runtime(row_of(gap).explanation), vocabulary_of(vendor).lds);
}

std::string assumptions_in(const Gaps &gaps) {
  std::vector<std::string_view> assumptions;
  for (const Gap gap : gaps) {
    assumptions.push_back(row_of(gap).assumption);
  }
  std::erase(assumptions, "");
  return joined(assumptions, " and ");
}

std::vector<std::string_view> assumed_keys(const Gaps &gaps) {
  std::vector<std::string_view> keys;
  for (const Gap gap : gaps) {
    for (const std::string_view key : split(row_of(gap).keys, ' ')) {
      if (!key.empty() && std::ranges::find(keys, key) == keys.end()) {
        keys.push_back(key);
      }
    }
  }
  return keys;
}

} // namespace residency::analysis
