#include "analysis/characterise/pools.hpp"

#include "hardware/constants.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace residency::analysis {
namespace {

std::vector<int> multiples(int step, int first, int last, std::vector<int> others = {}) {
  for (int value = first; value <= last; value += step) {
    others.push_back(value);
  }
  return others;
}

/// How many requests of one size the pool has been seen to hold.
struct Holding {
  Kernel kernel;
  int least = 0;
  int most = open_end;
  std::size_t point = 0;
};

std::vector<Holding> holdings_of(const PoolKind &pool, const Chip &chip,
                                 std::span<const Sample *const> samples) {
  std::map<std::tuple<int, int, Kernel>, std::size_t> distinct;
  for (const Sample *seen : samples) {
    const auto holders = [&](int blocks) {
      return pool.is_per_simd
                 ? divide_up(blocks * seen->waves_per_block, chip.architecture.simds_per_cu)
                 : blocks;
    };
    const bool pool_ran_out =
        seen->most_blocks() < occupancy_of(chip.architecture, seen->request.kernel).blocks_per_cu &&
        !is_held_by_queues(*seen, chip) && seen->role != Role::plain;
    Kernel request{.agprs = seen->request.kernel.agprs};
    request.*pool.amount = seen->request.kernel.*pool.amount;
    distinct.insert({{pool_ran_out ? holders(seen->most_blocks() + 1) - 1 : open_end,
                      holders(seen->most_blocks()), request},
                     seen->point});
  }
  std::vector<Holding> holdings;
  holdings.reserve(distinct.size());
  for (const auto &[key, point] : distinct) {
    holdings.push_back({std::get<2>(key), std::get<1>(key), std::get<0>(key), point});
  }
  return holdings;
}

/// The pool sizes that one holding allows under a granule and reserve.
std::pair<int, int> sizes_for(const Holding &holding, const PoolKind &pool,
                              const Architecture &trial) {
  const long long each = allocate(trial, holding.kernel).*pool.allocated;
  const auto bounded = [](long long size) {
    return static_cast<int>(std::min<long long>(size, max_lds_bytes));
  };
  return {bounded(holding.least * each),
          holding.most == open_end ? open_end : bounded(((holding.most + 1LL) * each) - 1)};
}

/// The size that the most holdings allow, and how many do.
std::pair<int, int> best_size(const std::vector<Holding> &holdings, const PoolKind &pool,
                              const Architecture &trial) {
  std::vector<std::pair<int, bool>> ends;
  for (const Holding &holding : holdings) {
    if (const auto [least, most] = sizes_for(holding, pool, trial); least <= most) {
      ends.insert(ends.end(), {{least, false}, {most, true}});
    }
  }
  std::ranges::sort(ends);
  std::pair best{1, 0};
  int open = 0;
  for (const auto &[size, closes] : ends) {
    open += closes ? -1 : 1;
    best = open > best.second ? std::pair{std::max(1, size), open} : best;
  }
  return best;
}

template <class Visit> void for_each_setting(const PoolKind &pool, const Chip &chip, Visit visit) {
  Architecture trial = chip.architecture;
  for (const int reserve : pool.reserves) {
    for (const int granule : pool.granules) {
      const PoolSetting setting{granule, reserve};
      setting.apply(pool, 1, trial);
      visit(setting, trial);
    }
  }
}

} // namespace

std::span<const PoolKind> all_pools() {
  static const std::array<PoolKind, 3> pools{{
      {.role = Role::vgprs,
       .amount = &Kernel::vgprs,
       .allocated = &Allocation::vgprs,
       .size = Constant::vgprs_per_simd,
       .granule = Constant::vgpr_granule,
       .reserve = std::nullopt,
       .is_per_simd = true,
       .round_size = 4096,
       .granules = multiples(1, 1, 64),
       .reserves = {0}},
      {.role = Role::sgprs,
       .amount = &Kernel::sgprs,
       .allocated = &Allocation::sgprs,
       .size = Constant::sgprs_per_simd,
       .granule = Constant::sgpr_granule,
       .reserve = Constant::sgpr_reserve,
       .is_per_simd = true,
       .round_size = 32,
       .granules = multiples(1, 1, 32, {48, 64}),
       .reserves = multiples(2, 0, 64)},
      {.role = Role::lds,
       .amount = &Kernel::lds_bytes,
       .allocated = &Allocation::lds_bytes,
       .size = Constant::lds_per_cu,
       .granule = Constant::lds_granule,
       .reserve = Constant::lds_reserve,
       .is_per_simd = false,
       .round_size = 1 << 20,
       .granules = multiples(32, 32, 8192, {1, 2, 4, 8, 16}),
       .reserves = multiples(128, 0, 2048)},
  }};

  return pools;
}

std::optional<int> PoolSetting::likeliest_size(const PoolKind &pool) const {
  if (most_size == open_end) {
    return std::nullopt;
  }
  const int least = std::max(1, least_size);
  int unit = pool.round_size;
  while (round_up(least, unit) > most_size) {
    unit /= 2;
  }
  return round_up(least, unit);
}

void PoolSetting::apply(const PoolKind &pool, std::optional<int> size,
                        Architecture &architecture) const {
  set_value(architecture, pool.size, size);
  set_value(architecture, pool.granule, size ? granule : 1);
  if (pool.reserve) {
    set_value(architecture, *pool.reserve, size ? reserve : 0);
  }
}

PoolFit search_pool(const PoolKind &pool, const Chip &chip,
                    std::span<const Sample *const> samples) {
  const std::vector<Holding> holdings = holdings_of(pool, chip, samples);
  PoolFit result;
  std::map<std::size_t, int> settings_ruled_out;
  for_each_setting(pool, chip, [&](PoolSetting setting, const Architecture &trial) {
    for (const Holding &holding : holdings) {
      const auto [least, most] = sizes_for(holding, pool, trial);
      if (least > setting.least_size) {
        setting.least_size = least;
        setting.least_by_point = holding.point;
      }
      if (most < setting.most_size) {
        setting.most_size = most;
        setting.most_by_point = holding.point;
      }
      if (std::max(1, setting.least_size) > setting.most_size) {
        ++settings_ruled_out[setting.least_by_point];
        ++settings_ruled_out[setting.most_by_point];
        return;
      }
    }
    result.settings.push_back(setting);
  });

  if (result.settings.empty()) {
    result.is_contradictory = true;
    int most_explained = -1;
    for_each_setting(pool, chip, [&](const PoolSetting &setting, const Architecture &trial) {
      if (const auto [size, explained] = best_size(holdings, pool, trial);
          explained > most_explained) {
        most_explained = explained;
        result.settings = {{setting.granule, setting.reserve, size, size}};
      }
    });
    return result;
  }

  // Hardware is likelier to have a round size and a coarse granule. Where there is a reserve of
  // registers, it is likely to be one granule.
  std::ranges::stable_sort(result.settings, {}, [&](const PoolSetting &setting) {
    const int usual_reserve = pool.is_per_simd && pool.reserve ? setting.granule : 0;
    return std::tuple{setting.reserve != 0 && setting.reserve != usual_reserve,
                      -std::gcd(setting.likeliest_size(pool).value_or(0), pool.round_size),
                      -setting.granule, setting.reserve != usual_reserve};
  });
  for (const auto &[point, count] : settings_ruled_out) {
    result.decisive_points.push_back(point);
  }
  std::ranges::stable_sort(result.decisive_points, std::greater{},
                           [&](std::size_t point) { return settings_ruled_out[point]; });
  return result;
}

} // namespace residency::analysis
