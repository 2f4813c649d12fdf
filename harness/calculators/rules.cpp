#include "calculators/rules.hpp"

#include "hardware/targets.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::calculators {

std::optional<Architecture> believed_of(std::span<const BeliefRow> rows, const Chip &chip) {
  const std::string target = lower_case(without_features(chip.architecture.target));
  const auto row = std::ranges::find_if(rows, [&](const BeliefRow &each) {
    return std::ranges::count(split(each.targets, ' '), target) != 0;
  });
  if (row == rows.end()) {
    return std::nullopt;
  }
  const Isa isa = Isa::parse(target.c_str());
  return Architecture{.target = target,
                      .unit = isa.has_modes() ? Unit::wgp : Unit::cu,
                      .has_modes = isa.has_modes(),
                      .wave_size = isa.default_wave_size(),
                      .simds_per_cu = 4,
                      .waves_per_simd = row->waves_per_simd,
                      .threads_per_block = 1024,
                      .vgprs_per_simd = row->vgprs_per_simd,
                      .vgpr_granule = row->vgpr_granule,
                      .vgprs_per_wave = isa.is_gfx125x() ? 1024 : 256,
                      .agpr_file = isa.agpr_file(),
                      .forced_sgprs = isa.forced_sgprs(),
                      .lds_per_cu = row->lds_per_cu,
                      .lds_granule = row->lds_granule,
                      .barriers_per_cu = row->barriers_per_cu};
}

} // namespace residency::calculators
