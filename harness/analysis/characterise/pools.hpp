#pragma once

#include "analysis/characterise/evidence.hpp"

#include <span>
#include <vector>

// VGPRs, SGPRs and LDS are all pools: a size, handed out in granules, with perhaps a reserve added
// to each request. For each granule and reserve, the observations leave an interval of sizes.

namespace residency {

struct Pool {
  Role role;
  int Kernel::*amount;
  int Allocation::*allocated;
  int Architecture::*size;
  int Architecture::*granule;
  int Architecture::*reserve; ///< Null if there can be none.
  bool is_per_simd;
  int round_size; ///< Where several sizes fit, the roundest is likeliest, up to this power of two.
  std::vector<int> granules;
  std::vector<int> reserves;
};

/// VGPRs, SGPRs and LDS.
std::span<const Pool> all_pools();

struct PoolSetting {
  int granule = 1;
  int reserve = 0;
  int least_size = 0;
  int most_size = unlimited;
  std::size_t least_by_point = 0;
  std::size_t most_by_point = 0;

  [[nodiscard]] int likeliest_size(const Pool &pool) const;
  void apply(const Pool &pool, int size, Architecture &architecture) const;
};

struct PoolFit {
  /// All that fit, the likeliest first. If none does, the one that fits the most observations.
  std::vector<PoolSetting> settings;
  bool is_contradictory = false;
  std::vector<std::size_t> decisive_points{}; ///< Those that rule out the most other settings.

  [[nodiscard]] bool limits() const { return settings.front().most_size != unlimited; }
};

/// `chip` has its slots, barriers and queue limit, and not this pool.
PoolFit fit_pool(const Pool &pool, const Chip &chip,
                 std::span<const Observation *const> observations);

} // namespace residency
