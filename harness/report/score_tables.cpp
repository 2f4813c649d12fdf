#include "report/score_tables.hpp"

#include "analysis/predictions_file.hpp"
#include "report/measurement_text.hpp"
#include "util/text.hpp"

#include <set>

namespace residency {

Table scoreboard(std::span<const Score> scores) {
  Table table{{"<calculator", "exact", "within 1%", "placement", "wrong", "no answer"}};
  for (const Score &score : scores) {
    std::vector<std::string> row{score.calculator};
    for (const int count : score.verdicts) {
      row.push_back(score.scored() == 0 ? "-" : std::to_string(count));
    }
    row.push_back(std::to_string(score.unanswered));
    table.add(std::move(row));
  }
  return table;
}

Table disagreement_table(const Result &result, const Judge &judge, std::span<const Score> scores,
                         std::size_t most_each) {
  std::vector<std::string> headings = request_headings(result.device.vendor);
  headings.insert(headings.begin(), "<calculator");
  headings.insert(headings.end(), {result.origin == Origin::simulated ? "simulated" : "measured",
                                   "predicted", "<likely cause"});
  Table table{headings};
  for (const Score &score : scores) {
    const std::size_t shown = std::min(most_each, score.disagreements.size());
    for (const Disagreement &disagreement : std::span{score.disagreements}.first(shown)) {
      const Point &point = result.points[disagreement.point];
      std::vector<std::string> row = request_cells(point.request);
      row.insert(row.begin(), score.calculator);
      row.insert(row.end(),
                 {decimal(judge.mean_blocks_per_cu(point)),
                  decimal(judge.mean_blocks_per_cu(point.request, disagreement.claim.waves)),
                  disagreement.likely_cause});
      table.add(std::move(row));
    }
    if (shown < score.disagreements.size()) {
      std::vector<std::string> row(headings.size());
      row.front() = score.calculator;
      row.back() = text("and {} more: `residency validate --calculator {}` lists all",
                        score.disagreements.size() - shown, score.calculator);
      table.add(std::move(row));
    }
  }
  return table;
}

std::string predictions_template(const Result &result) {
  std::string csv = joined(key_headings(), ",") + ",blocks_per_cu\n";
  std::set<PointKey> seen;
  for (const Point &point : result.points) {
    if (const PointKey key = key_of(result.device, point.request);
        point.can_judge() && seen.insert(key).second) {
      csv += joined(key, ",") + ",\n";
    }
  }
  return csv;
}

} // namespace residency
