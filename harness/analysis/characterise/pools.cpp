#include "analysis/characterise/pools.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace residency {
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
  int most = unlimited;
  std::size_t point = 0;
};

std::vector<Holding> holdings_of(const Pool &pool, const Chip &chip,
                                 std::span<const Observation *const> observations) {
  std::map<std::tuple<int, int, Kernel>, std::size_t> distinct;
  for (const Observation *seen : observations) {
    const auto holders = [&](int blocks) {
      return pool.is_per_simd
                 ? divide_up(blocks * seen->waves_per_block, chip.architecture.simds_per_cu)
                 : blocks;
    };
    const bool pool_ran_out =
        seen->most_blocks < fit(chip.architecture, seen->kernel).blocks_per_cu &&
        !is_hidden_by_queues(chip, *seen) && seen->role != Role::plain;
    Kernel request{.agprs = seen->kernel.agprs};
    request.*pool.amount = seen->kernel.*pool.amount;
    distinct.insert({{pool_ran_out ? holders(seen->most_blocks + 1) - 1 : unlimited,
                      holders(seen->most_blocks), request},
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
std::pair<int, int> sizes_for(const Holding &holding, const Pool &pool, const Architecture &trial) {
  const long long each = allocate(trial, holding.kernel).*pool.allocated;
  const auto bounded = [](long long size) {
    return static_cast<int>(std::min<long long>(size, max_lds_bytes));
  };
  return {bounded(holding.least * each),
          holding.most == unlimited ? unlimited : bounded(((holding.most + 1LL) * each) - 1)};
}

/// The size that the most holdings allow, and how many do.
std::pair<int, int> best_size(const std::vector<Holding> &holdings, const Pool &pool,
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

template <class Visit> void for_each_setting(const Pool &pool, const Chip &chip, Visit visit) {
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

std::span<const Pool> all_pools() {
  static const std::array<Pool, 3> pools{{
      {Role::vgprs,
       &Kernel::vgprs,
       &Allocation::vgprs,
       &Architecture::vgprs_per_simd,
       &Architecture::vgpr_granule,
       nullptr,
       true,
       4096,
       multiples(1, 1, 64),
       {0}},
      {Role::sgprs, &Kernel::sgprs, &Allocation::sgprs, &Architecture::sgprs_per_simd,
       &Architecture::sgpr_granule, &Architecture::sgpr_reserve, true, 32,
       multiples(1, 1, 32, {48, 64}), multiples(2, 0, 64)},
      {Role::lds, &Kernel::lds_bytes, &Allocation::lds_bytes, &Architecture::lds_per_cu,
       &Architecture::lds_granule, &Architecture::lds_reserve, false, 1 << 20,
       multiples(32, 32, 8192, {1, 2, 4, 8, 16}), multiples(128, 0, 2048)},
  }};
  return pools;
}

int PoolSetting::likeliest_size(const Pool &pool) const {
  if (most_size == unlimited) {
    return 0;
  }
  const int least = std::max(1, least_size);
  int unit = pool.round_size;
  while (round_up(least, unit) > most_size) {
    unit /= 2;
  }
  return round_up(least, unit);
}

void PoolSetting::apply(const Pool &pool, int size, Architecture &architecture) const {
  architecture.*pool.size = size;
  architecture.*pool.granule = size == 0 ? 1 : granule;
  if (pool.reserve != nullptr) {
    architecture.*pool.reserve = size == 0 ? 0 : reserve;
  }
}

PoolFit fit_pool(const Pool &pool, const Chip &chip,
                 std::span<const Observation *const> observations) {
  const std::vector<Holding> holdings = holdings_of(pool, chip, observations);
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
    const int usual_reserve = pool.is_per_simd && pool.reserve != nullptr ? setting.granule : 0;
    return std::tuple{setting.reserve != 0 && setting.reserve != usual_reserve,
                      -std::gcd(setting.likeliest_size(pool), pool.round_size), -setting.granule,
                      setting.reserve != usual_reserve};
  });
  for (const auto &[point, count] : settings_ruled_out) {
    result.decisive_points.push_back(point);
  }
  std::ranges::stable_sort(result.decisive_points, std::greater{},
                           [&](std::size_t point) { return settings_ruled_out[point]; });
  return result;
}

} // namespace residency
