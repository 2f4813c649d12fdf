#include "analysis/validation.hpp"

#include "util/parallel.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

std::vector<Entrant> entrants_of(const Lineup &lineup, std::size_t result_index,
                                 const Result &result, const Judge &judge) {
  if (!lineup.is_chosen()) {
    return all_entrants(result, judge);
  }
  std::vector<Entrant> entrants;
  if (lineup.predictions) {
    const PredictedBlocks &predicted = lineup.predictions->by_result.at(result_index);
    entrants.push_back({"predictions", [&predicted](std::size_t point) {
                          const std::optional<double> blocks = predicted[point];
                          return blocks ? std::optional{Claim{*blocks}} : std::nullopt;
                        }});
  }
  for (const std::string &name : lineup.calculators) {
    entrants.push_back(entrant_named(name, result, judge));
  }
  return entrants;
}

} // namespace

Scorecard scorecard_of(std::span<const Entrant> entrants, const Result &result,
                       const Judge &judge) {
  const Trials trials = trials_of(result, judge);
  std::vector<Score> scores(entrants.size());
  std::vector<std::vector<MissGroup>> groups(entrants.size());
  for_each_index(entrants.size(), [&](std::size_t index) {
    scores[index] = score_of(entrants[index], trials, judge);
    groups[index] = group_misses(entrants[index], scores[index], trials, judge);
  });
  Scorecard card{std::move(scores), {}};
  for (std::vector<MissGroup> &of_entrant : groups) {
    std::ranges::move(of_entrant, std::back_inserter(card.groups));
  }
  return card;
}

bool Validation::has_simulated() const {
  return std::ranges::any_of(sections, [](const Section &section) {
    return section.named->result.origin == Origin::simulated;
  });
}

const Score *Validation::first_failure() const {
  for (const Score &score : std::span{totals}.first(lineup_was_chosen ? totals.size() : 1)) {
    if (score.count(Verdict::wrong) > 0 || score.answered() == 0) {
      return &score;
    }
  }
  return nullptr;
}

Validation validate(std::span<const NamedResult> results, const Lineup &lineup,
                    const std::optional<Chip> &constants) {
  Validation validation{.lineup_was_chosen = lineup.is_chosen()};
  for (std::size_t index = 0; index < results.size(); ++index) {
    const Result &result = results[index].result;
    Judge judge{result, constants};
    Scorecard card = scorecard_of(entrants_of(lineup, index, result, judge), result, judge);
    add_to_totals(validation.totals, card.scores);
    validation.sections.push_back({&results[index], std::move(judge), std::move(card)});
  }
  return validation;
}

} // namespace residency::analysis
