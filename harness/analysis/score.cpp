#include "analysis/score.hpp"

#include "util/text.hpp"

#include <numeric>

namespace residency::analysis {

Entrant entrant_named(std::string_view name, const Result &result, const Judge &judge) {
  if (lower_case(name) == runtime_name) {
    return {std::string{runtime_name},
            [&result](std::size_t point) { return Judge::runtime_claim(result.points[point]); }};
  }
  const calculators::Calculator &calculator = calculators::calculator_named(name);
  // A judge sets calculators up on first use, so one cannot be asked for claims by two threads.
  const auto claim_for = [&, own_judge = judge](std::size_t point) {
    return own_judge.claim(calculator, result.points[point]);
  };
  return {std::string{calculator.name}, claim_for, &calculator};
}

std::vector<std::string> entrant_names() {
  std::vector<std::string> names;
  for (const calculators::Calculator &calculator : calculators::all_calculators()) {
    names.emplace_back(calculator.name);
  }
  names.emplace(names.begin() + 1, runtime_name);
  return names;
}

std::vector<Entrant> all_entrants(const Result &result, const Judge &judge) {
  std::vector<Entrant> entrants;
  for (const std::string &name : entrant_names()) {
    entrants.push_back(entrant_named(name, result, judge));
  }
  return entrants;
}

int Score::answered() const { return std::reduce(verdicts.begin(), verdicts.end()); }

Trials trials_of(const Result &result, const Judge &judge) {
  Trials trials;
  trials.reserve(result.points.size());
  for (const Point &point : result.points) {
    trials.push_back(judge.trial_of(point));
  }
  return trials;
}

Score score_of(const Entrant &entrant, const Trials &trials, const Judge &judge) {
  Score score{entrant.name, entrant.calculator};
  for (std::size_t point = 0; point < trials.size(); ++point) {
    const std::optional<Trial> &trial = trials[point];
    if (!trial) {
      continue;
    }
    const std::optional<Claim> claim = entrant.claim_for(point);
    if (!claim) {
      ++score.unanswered;
      continue;
    }
    const Verdict verdict = judge.verdict(*trial, claim->blocks_per_cu);
    ++score.verdicts.at(static_cast<std::size_t>(verdict));
    if (verdict == Verdict::placement || verdict == Verdict::unfilled ||
        verdict == Verdict::wrong) {
      score.misses.push_back({point, verdict, claim->blocks_per_cu});
    }
  }
  return score;
}

Score score_of(std::string_view name, const Result &result, const Judge &judge) {
  return score_of(entrant_named(name, result, judge), trials_of(result, judge), judge);
}

void add_to_totals(std::vector<Score> &totals, const std::vector<Score> &scores) {
  totals.resize(scores.size());
  for (std::size_t index = 0; index < scores.size(); ++index) {
    const Score &score = scores[index];
    Score &total = totals[index];
    total.name = score.name;
    total.calculator = score.calculator;
    std::ranges::transform(total.verdicts, score.verdicts, total.verdicts.begin(), std::plus{});
    total.unanswered += score.unanswered;
  }
}

} // namespace residency::analysis
