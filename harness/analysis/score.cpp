#include "analysis/score.hpp"

#include "util/text.hpp"

#include <numeric>

namespace residency {
namespace {

/// Why a calculator may allow more than a resource does, and why it may allow less.
constexpr auto causes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"it assumes more wave slots than there are", "it assumes too few wave slots"},
    {"it misses the VGPR granule or the file's size", "it assumes too small a VGPR file"},
    {"it misses the SGPR granule or the trap handler's SGPRs", "it charges too much for SGPRs"},
    {"it misses the LDS limit or its granule", "it assumes too small an LDS pool"},
    {"it misses the limit on blocks (barriers)", "it assumes too few barriers"},
});

std::string cause_where_model_is_wrong(const Point &point, const Claim &model, const Judge &judge) {
  if (point.request.probe == Probe::counter) {
    return point.waves < model.waves
               ? "the counter probably under-filled: nothing holds its first waves"
               : "the counter overshoots when new blocks start while old ones drain";
  }
  if (point.has(Mark::idle_cus)) {
    return "some CUs held nothing: a CU mask, or another program";
  }
  const Kernel &kernel = point.request.kernel;
  if (const auto &chip = judge.chip()) {
    const auto doubts = doubts_about(in_mode(chip->architecture, kernel.mode), kernel);
    if (!doubts.empty()) {
      return text("an uncertain constant: {}", doubts.front());
    }
  }
  if (point.locations && point.locations->blocks_per_cu.max() == model.blocks_per_cu) {
    return "only some CUs filled: a full engine may stall the queue, or streams did not overlap";
  }
  return text("unexplained; the model's limiter is {}. Try `residency characterise`",
              limiter_text(model));
}

std::string likely_cause(const Point &point, const Claim &claim, Verdict verdict,
                         const Judge &judge) {
  if (verdict == Verdict::placement) {
    return "such blocks load the SIMDs unevenly; this is inside the placement range";
  }
  const auto model = judge.claim(the_model(), point.request);
  if (!model || !model->occupancy) {
    return "not known: the model has no record for this target";
  }
  const bool model_is_wrong = judge.verdict(point, *model) == Verdict::wrong;
  if (model_is_wrong && claim.blocks_per_cu == model->blocks_per_cu) {
    return cause_where_model_is_wrong(point, *model, judge);
  }
  if (claim.waves > point.waves) {
    return model->queue_limited && claim.blocks_per_cu <= model->blocks_per_cu
               ? "it is about one CU, and leaves out the limit on waves per engine per queue"
               : std::string{
                     causes.at(static_cast<std::size_t>(model->occupancy->limiters().front()))
                         .first};
  }
  return claim.occupancy
             ? std::string{causes.at(static_cast<std::size_t>(claim.occupancy->limiters().front()))
                               .second}
             : text("it allows too few; the model's limiter is {}", limiter_text(*model));
}

} // namespace

int Score::scored() const { return std::reduce(verdicts.begin(), verdicts.end()); }

void add_to_totals(std::vector<Score> &totals, const std::vector<Score> &scores) {
  totals.resize(scores.size());
  for (std::size_t index = 0; index < scores.size(); ++index) {
    Score &total = totals[index];
    total.calculator = scores[index].calculator;
    std::ranges::transform(total.verdicts, scores[index].verdicts, total.verdicts.begin(),
                           std::plus{});
    total.unanswered += scores[index].unanswered;
  }
}

Score score(std::string name, const Result &result, const Judge &judge,
            const ClaimSource &claim_for) {
  Score total{std::move(name)};
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    const Point &point = result.points[index];
    const auto claim = claim_for(index);
    const auto verdict = claim ? judge.verdict(point, *claim) : std::nullopt;
    if (!claim || !verdict) {
      total.unanswered += point.can_judge() ? 1 : 0;
      continue;
    }
    ++total.verdicts.at(static_cast<std::size_t>(*verdict));
    if (verdict == Verdict::wrong || verdict == Verdict::placement) {
      total.disagreements.push_back(
          {index, *verdict, *claim, likely_cause(point, *claim, *verdict, judge)});
    }
  }
  return total;
}

Score score(std::string_view calculator, const Result &result, const Judge &judge) {
  if (lower_case(calculator) == runtime_name) {
    return score(std::string{runtime_name}, result, judge,
                 [&](std::size_t point) { return judge.runtime_claim(result.points[point]); });
  }
  const Calculator &rule = calculator_named(calculator);
  return score(std::string{rule.name}, result, judge,
               [&](std::size_t point) { return judge.claim(rule, result.points[point].request); });
}

std::vector<std::string> scored_calculators() {
  std::vector<std::string> names;
  for (const Calculator &calculator : all_calculators()) {
    names.emplace_back(calculator.name);
  }
  names.emplace(names.begin() + 1, runtime_name);
  return names;
}

std::vector<Score> all_scores(const Result &result, const Judge &judge) {
  std::vector<Score> scores;
  for (const std::string &name : scored_calculators()) {
    scores.push_back(score(name, result, judge));
  }
  return scores;
}

} // namespace residency
