#include "analysis/characterise/limits.hpp"

#include "model/occupancy.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

namespace residency::analysis {
namespace {

std::vector<int> multiples(int step, int first, int last, std::vector<int> others = {}) {
  for (int value = first; value <= last; value += step) {
    others.push_back(value);
  }
  return others;
}

long long share_of(Limit limit, const Setting &setting, Ask ask) {
  switch (limit) {
  case Limit::vgprs:
    return allocated_vgprs(static_cast<AgprFile>(setting.variant), ask.amount, ask.agprs,
                           ask.is_halved ? halved(setting.granule) : setting.granule);
  case Limit::sgprs:
    return ask.amount == 0 ? 0 : allocated_sgprs(ask.amount, setting.granule, setting.reserve);
  case Limit::lds:
    return allocated_lds_bytes(ask.amount, setting.granule, setting.reserve);
  case Limit::barriers:
    return ask.amount > 1 || setting.variant != 0 ? 1 : 0;
  default:
    return ask.amount;
  }
}

int bounded(long long size) { return static_cast<int>(std::min<long long>(size, open_end - 1)); }

} // namespace

const LimitKind &kind_of(Limit limit) {
  static const ByLimit<LimitKind> kinds{{{
      {.size = Constant::threads_per_block},
      {.size = Constant::lds_per_block},
      {.size = Constant::waves_per_engine_per_queue},
      {.size = Constant::barriers_per_cu, .variant = Constant::every_block_takes_a_barrier},
      {.size = Constant::sgprs_per_simd,
       .granule = Constant::sgpr_granule,
       .reserve = Constant::sgpr_reserve,
       .is_per_simd = true,
       .round_size = 32},
      {.size = Constant::lds_per_cu,
       .granule = Constant::lds_granule,
       .reserve = Constant::lds_reserve,
       .round_size = 1 << 20},
      {.size = Constant::vgprs_per_simd,
       .granule = Constant::vgpr_granule,
       .variant = Constant::agpr_file,
       .is_per_simd = true,
       .round_size = 4096},
      {.size = Constant::waves_per_simd, .is_per_simd = true},
  }}};
  return kinds.of(limit);
}

Ask ask_of(Limit limit, const Kernel &kernel, int waves_per_block, bool is_wave64_mode,
           bool is_cu_mode) {
  switch (limit) {
  case Limit::threads:
    return {kernel.block};
  case Limit::lds_per_block:
    return {kernel.lds_bytes};
  case Limit::queue:
    return {waves_per_block};
  case Limit::barriers:
    return {.amount = std::min(waves_per_block, 2), .is_halved = is_cu_mode};
  case Limit::sgprs:
    return {kernel.sgprs};
  case Limit::lds:
    return {.amount = kernel.lds_bytes, .is_halved = is_cu_mode};
  case Limit::vgprs:
    return {kernel.vgprs, kernel.agprs, is_wave64_mode};
  case Limit::slots:
    break;
  }
  return {1};
}

int Setting::least_size_for(Limit limit, Ask ask, int holders) const {
  const long long size = holders * share_of(limit, *this, ask);
  return bounded(ask.is_halved ? (2 * size) - 1 : size);
}

int Setting::most_size_for(Limit limit, Ask ask, int holders) const {
  return least_size_for(limit, ask, holders + 1) - 1;
}

std::optional<int> Setting::holders_in(Limit limit, Ask ask, int size) const {
  const long long share = share_of(limit, *this, ask);
  if (share == 0) {
    return std::nullopt;
  }
  return static_cast<int>((ask.is_halved ? halved(size) : size) / share);
}

int Setting::likeliest_size(Limit limit) const {
  if (most_size == open_end) {
    return least_size;
  }
  long long unit = kind_of(limit).round_size;
  const auto rounded = [&] { return (least_size + unit - 1) / unit * unit; };
  while (rounded() > most_size) {
    unit /= 2;
  }
  return static_cast<int>(rounded());
}

std::vector<Setting> settings_to_try(Limit limit, bool has_agprs) {
  std::vector<int> granules{1};
  std::vector<int> reserves{0};
  std::vector<int> variants{0};
  if (limit == Limit::vgprs || limit == Limit::sgprs) {
    granules = multiples(1, 1, 64);
  }
  if (limit == Limit::vgprs && has_agprs) {
    variants = {static_cast<int>(AgprFile::unified), static_cast<int>(AgprFile::separate)};
  } else if (limit == Limit::sgprs) {
    reserves = multiples(1, 0, 64);
  } else if (limit == Limit::lds) {
    granules = multiples(32, 32, 8192, {1, 2, 4, 8, 16});
    reserves = multiples(128, 0, 2048);
  } else if (limit == Limit::barriers) {
    variants = {0, 1};
  }
  std::vector<Setting> settings;
  for (const int variant : variants) {
    for (const int reserve : reserves) {
      for (const int granule : granules) {
        settings.push_back({static_cast<int>(settings.size()), granule, reserve, variant});
      }
    }
  }
  return settings;
}

std::vector<Setting> likeliest_first(Limit limit, const std::vector<Setting> &settings) {
  const auto rank_of = [&](const Setting &setting) {
    // Where there is a reserve of registers, it is likely to be one granule.
    const int usual_reserve = limit == Limit::sgprs ? setting.granule : 0;
    const int roundness = std::gcd(setting.likeliest_size(limit), kind_of(limit).round_size);
    // Granules of VGPRs and LDS have other factors on some chips, and those of SGPRs on none.
    const bool is_odd =
        limit == Limit::sgprs && !std::has_single_bit(static_cast<unsigned>(setting.granule));
    return std::tuple{setting.reserve != 0 && setting.reserve != usual_reserve, is_odd, -roundness,
                      -setting.granule, setting.reserve != usual_reserve};
  };
  std::vector<std::pair<decltype(rank_of({})), std::size_t>> ranked;
  ranked.reserve(settings.size());
  for (const Setting &setting : settings) {
    ranked.emplace_back(rank_of(setting), ranked.size());
  }
  std::ranges::sort(ranked);
  std::vector<Setting> sorted;
  sorted.reserve(settings.size());
  for (const auto &[rank, index] : ranked) {
    sorted.push_back(settings[index]);
  }
  return sorted;
}

} // namespace residency::analysis
