#include "analysis/characterise/steps.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

constexpr int most_slots = 64;

using Samples = std::vector<const Sample *>;

/// A barrier limit that binds is the most blocks seen.
struct BarrierRule {
  const Sample *at_limit = nullptr; ///< Null for no limit.
  bool takes_every_block = false;
};

const Sample *with_most_blocks(const Samples &plain, int least_waves_per_block) {
  return std::ranges::max(plain, {}, [&](const Sample *seen) {
    return seen->waves_per_block >= least_waves_per_block ? seen->most_blocks() : 0;
  });
}

/// How the plain samples fare under one rule.
struct SlotSearch {
  BarrierRule rule;
  std::set<int> that_explain_all{};
  int best_slots = 1;
  std::ptrdiff_t most_explained = -1;
};

SlotSearch search_slots(Chip trial, const Samples &plain, BarrierRule rule) {
  Architecture &architecture = trial.architecture;
  if (rule.at_limit != nullptr) {
    architecture.barriers_per_cu = rule.at_limit->most_blocks();
  }
  architecture.every_block_takes_a_barrier = rule.takes_every_block;
  SlotSearch search{rule};
  for (int slots = 1; slots <= most_slots; ++slots) {
    architecture.waves_per_simd = slots;
    const auto explained =
        std::ranges::count_if(plain, [&](const Sample *seen) { return explains(trial, *seen); });
    if (explained > search.most_explained) {
      search.most_explained = explained;
      search.best_slots = slots;
    }
    if (explained == std::ssize(plain)) {
      search.that_explain_all.insert(slots);
    }
  }
  return search;
}

/// The simplest rule that explains everything, or else the one that explains most.
SlotSearch best_search(const Chip &chip, const Samples &plain) {
  SlotSearch best = search_slots(chip, plain, {});
  for (const BarrierRule rule :
       {BarrierRule{with_most_blocks(plain, 2), /*takes_every_block=*/false},
        BarrierRule{with_most_blocks(plain, 1), /*takes_every_block=*/true}}) {
    if (!best.that_explain_all.empty()) {
      break;
    }
    if (SlotSearch search = search_slots(chip, plain, rule);
        search.most_explained > best.most_explained) {
      best = std::move(search);
    }
  }
  return best;
}

} // namespace

SlotFindings fit_slots_and_barriers(const Chip &chip, const SampleSet &samples) {
  const Samples plain = samples.with_role(Role::plain);
  const SlotSearch best = best_search(chip, plain);
  const Sample *with_most_waves = std::ranges::max(plain, {}, [](const Sample *seen) {
    return 1LL * seen->most_blocks() * seen->waves_per_block;
  });
  const PointIndices slot_points{with_most_waves->point};
  const bool has_no_ceiling = best.that_explain_all.contains(most_slots);
  SlotFindings findings{
      .slots = has_no_ceiling ? Finding::at_least(Constant::waves_per_simd, best.best_slots,
                                                  best.best_slots, slot_points)
                              : Finding::one_of(Constant::waves_per_simd, best.best_slots,
                                                best.that_explain_all, slot_points),
      .barriers = Finding::not_limiting(Constant::barriers_per_cu),
      .every_block_takes_a_barrier = Finding::not_limiting(Constant::every_block_takes_a_barrier)};
  if (const Sample *at_limit = best.rule.at_limit) {
    findings.barriers =
        Finding::exactly(Constant::barriers_per_cu, at_limit->most_blocks(), {at_limit->point});
    findings.every_block_takes_a_barrier =
        Finding::exactly(Constant::every_block_takes_a_barrier, best.rule.takes_every_block ? 1 : 0,
                         {with_most_blocks(plain, 1)->point});
  }
  return findings;
}

} // namespace residency::analysis
