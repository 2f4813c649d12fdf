#include "analysis/profile/profile_explanation.hpp"

#include "binary/kernel_pattern.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <utility>

namespace residency::analysis {
namespace {

/// For each of the profile's kernels.
std::vector<bool> picked_by(const std::string &name_pattern, const imports::KernelNames &names) {
  std::vector<bool> is_picked(names.size(), name_pattern.empty());
  if (name_pattern.empty()) {
    return is_picked;
  }
  const binary::KernelPattern pattern{name_pattern};
  // A profile may hold the name where the user gives the symbol.
  const std::string typed_name = binary::demangled(name_pattern);
  std::vector<std::string> known;
  for (long long number = 0; std::cmp_less(number, names.size()); ++number) {
    const auto &[name, symbol] = names[number];
    is_picked[number] = pattern.picks(name, symbol.empty() ? name : symbol) || name == typed_name;
    known.push_back(name.substr(0, name.find('(')));
  }
  if (std::ranges::count(is_picked, true) == 0) {
    throw InputError(text("the profile has no kernel {}.{}{}", in_quotes(name_pattern),
                          pattern.syntax_remark(), printable(suggestion(name_pattern, known))));
  }
  return is_picked;
}

void add_findings(const std::vector<bool> &is_picked,
                  const std::optional<CompiledKernels> &compiled, ProfileExplanation &explanation) {
  const imports::Profile &profile = *explanation.profile;
  std::unordered_map<imports::GroupKey, const Ceiling *, imports::GroupKeyHash> ceilings;
  explanation.findings.reserve(profile.groups.size());
  for (const auto &[key, totals] : profile.groups) {
    if (!is_picked[key.kernel]) {
      explanation.is_whole_profile = false;
      continue;
    }
    // A ceiling depends on no grid, and on the name only through the binaries.
    imports::GroupKey any_grid{compiled ? key.kernel : 0, key.gpu, key.shape};
    any_grid.shape.grid_blocks.reset();
    const Chip &chip = profile.chips[key.gpu];
    const Ceiling *&ceiling = ceilings[any_grid];
    if (ceiling == nullptr) {
      const auto match = compiled ? std::optional{compiled->match(key)} : std::nullopt;
      explanation.ceilings.push_back(std::make_unique<Ceiling>(ceiling_of(key.shape, chip, match)));
      ceiling = explanation.ceilings.back().get();
    }
    explanation.findings.push_back(
        {&profile.names[key.kernel], &chip, &key.shape, &totals, ceiling, key.shape.grid_blocks});
    explanation.totals.add(totals);
  }
}

void set_shares(ProfileExplanation &explanation) {
  const auto amount_of = [&](const imports::LaunchTotals &totals) {
    return static_cast<double>(explanation.has_times() ? totals.time_ns : totals.launches);
  };
  for (LaunchFinding &finding : explanation.findings) {
    finding.share = amount_of(*finding.totals) / amount_of(explanation.totals);
  }
}

void rank_by_share(ProfileExplanation &explanation) {
  std::ranges::sort(explanation.findings, [](const LaunchFinding &one, const LaunchFinding &other) {
    return std::tie(other.share, one.kernel->name, *one.shape, one.chip) <
           std::tie(one.share, other.kernel->name, *other.shape, other.chip);
  });
  const bool has_counters = explanation.totals.counters.has_any();
  for (std::size_t row = 0; has_counters && row < explanation.findings.size(); ++row) {
    if (explanation.findings[row].is_above_ceiling()) {
      explanation.rows_above_ceiling.push_back(row);
    }
  }
}

void add_up_shares(ProfileExplanation &explanation) {
  for (const BoundBy always : {BoundBy::grid, BoundBy::vgprs, BoundBy::lds, BoundBy::slots}) {
    explanation.bound_shares[always] = {};
  }
  for (const LaunchFinding &finding : explanation.findings) {
    const BoundBy bound_by = finding.bound_by();
    BoundShare &bound = explanation.bound_shares[bound_by];
    bound.share += finding.share;
    bound.unsettled_share +=
        finding.is_settled() || bound_by == BoundBy::unknown ? 0 : finding.share;
    for (const Gap gap : finding.gaps()) {
      ++explanation.gap_shares[gap].rows;
      explanation.gap_shares[gap].share += finding.share;
    }
  }
  if (!explanation.has_times()) {
    explanation.gap_shares.erase(Gap::time); // The shares are then of the launches.
  }
}

} // namespace

ProfileExplanation explain_profile(const imports::Profile &profile,
                                   const std::optional<binary::Scan> &binaries,
                                   const std::string &name_pattern) {
  ProfileExplanation explanation{&profile};
  const auto is_nvidias = [](const Chip &chip) {
    return chip.architecture.vendor == Vendor::nvidia;
  };
  explanation.vendor =
      std::ranges::all_of(profile.chips, is_nvidias) ? Vendor::nvidia : Vendor::amd;
  std::optional<CompiledKernels> compiled;
  if (binaries) {
    compiled.emplace(*binaries, profile);
  }
  add_findings(picked_by(name_pattern, profile.names), compiled, explanation);
  set_shares(explanation);
  add_up_shares(explanation);
  rank_by_share(explanation);
  explanation.advice = advice_for(explanation.findings);
  return explanation;
}

} // namespace residency::analysis
