#pragma once

#include "analysis/profile/advice.hpp"

#include <memory>

namespace residency::analysis {

struct BoundShare {
  double share = 0;
  double unsettled_share = 0; ///< The part of that which rests on something assumed.
};

struct GapShare {
  long long rows = 0;
  double share = 0;
};

/// It refers to its profile, which must outlive it.
struct ProfileExplanation {
  const imports::Profile *profile;
  Vendor vendor = Vendor::amd;    ///< Whose words to use.
  imports::LaunchTotals totals{}; ///< Of the kernels that were picked.
  bool is_whole_profile = true;
  std::vector<std::unique_ptr<Ceiling>> ceilings{};
  std::vector<LaunchFinding> findings{}; ///< By falling share.
  std::map<BoundBy, BoundShare> bound_shares{};
  std::map<Gap, GapShare> gap_shares{};
  std::vector<Advice> advice{};
  std::vector<std::size_t> rows_above_ceiling{};

  [[nodiscard]] bool has_times() const { return totals.time_ns > 0; }
};

/// Throws InputError if `name_pattern` picks no kernel.
ProfileExplanation explain_profile(const imports::Profile &profile,
                                   const std::optional<binary::Scan> &binaries,
                                   const std::string &name_pattern);

} // namespace residency::analysis
