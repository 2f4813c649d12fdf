#pragma once

#include "analysis/characterise/samples.hpp"

#include <limits>
#include <span>
#include <vector>

// VGPRs, SGPRs and LDS are all pools: a size, handed out in granules, with perhaps a reserve added
// to each request. For each granule and reserve, the samples leave an interval of sizes.

namespace residency::analysis {

struct PoolKind {
  Role role;
  int Kernel::*amount;
  int Allocation::*allocated;
  Constant size;
  Constant granule;
  std::optional<Constant> reserve; ///< Absent if there can be none.
  bool is_per_simd;
  int round_size; ///< Where several sizes fit, the roundest is likeliest, up to this power of two.
  std::vector<int> granules; ///< Those that the search tries, as are the reserves.
  std::vector<int> reserves;
};

/// VGPRs, SGPRs and LDS.
std::span<const PoolKind> all_pools();
inline const PoolKind &vgpr_pool() { return all_pools().front(); }

/// The top of an interval of sizes that nothing has closed.
constexpr int open_end = std::numeric_limits<int>::max();

struct PoolSetting {
  int granule = 1;
  int reserve = 0;
  int least_size = 0;
  int most_size = open_end;
  std::size_t least_by_point = 0;
  std::size_t most_by_point = 0;

  /// Absent if the pool never ran out.
  [[nodiscard]] std::optional<int> likeliest_size(const PoolKind &pool) const;
  void apply(const PoolKind &pool, std::optional<int> size, Architecture &architecture) const;
};

struct PoolFit {
  /// All that fit, the likeliest first. If none does, the one that fits the most samples.
  std::vector<PoolSetting> settings;
  bool is_contradictory = false;
  std::vector<std::size_t> decisive_points{}; ///< Those that rule out the most other settings.

  [[nodiscard]] bool limits() const { return settings.front().most_size != open_end; }
};

/// `chip` has its slots, barriers and queue limit, and not this pool.
PoolFit search_pool(const PoolKind &pool, const Chip &chip, std::span<const Sample *const> samples);

} // namespace residency::analysis
