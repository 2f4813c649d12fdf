#include "report/text/score_tables.hpp"

#include "report/text/descriptions.hpp"
#include "util/text.hpp"

namespace residency::report {

Table scoreboard(std::span<const analysis::Score> scores) {
  Table table{{"<calculator", "answered", "exact", "within 1%", "placement", "unfilled",
               "lower bound", "wrong", "no answer"}};
  for (const analysis::Score &score : scores) {
    std::vector<std::string> row{score.name, std::to_string(score.answered())};
    for (const int count : score.verdicts) {
      row.push_back(score.answered() == 0 ? "-" : std::to_string(count));
    }
    row.push_back(std::to_string(score.unanswered));
    table.add(std::move(row));
  }
  return table;
}

std::string versions_note(std::span<const analysis::Score> scores) {
  std::vector<std::string> checked;
  std::vector<std::string> unchecked;
  for (const analysis::Score &score : scores) {
    const calculators::Calculator *calculator = score.calculator;
    if (calculator == nullptr || calculator == &calculators::the_model()) {
      continue;
    }
    if (calculator->checked_against.empty()) {
      unchecked.push_back(score.name);
    } else {
      checked.push_back(text("{} (against {})", score.name, calculator->checked_against));
    }
  }
  if (checked.empty() && unchecked.empty()) {
    return {};
  }
  std::string note = "Other tools are scored by our own versions of their rules.";
  if (!checked.empty()) {
    note += text(" Checked against the original: {}.", joined(checked));
  }
  if (!unchecked.empty()) {
    note += text(" Not checked: {}.", joined(unchecked));
  }
  return note;
}

Table misses_table(std::span<const analysis::MissGroup> groups, const Result &result,
                   const analysis::Judge &judge) {
  const Vendor vendor = result.device.vendor;
  Table table{{"<calculator", "points", "<miss", "<for example", "held", "predicted", "<cause"}};
  for (const analysis::MissGroup &group : groups) {
    const analysis::Miss &first = group.misses.front();
    const Point &point = result.points[first.point];
    table.add({group.entrant, std::to_string(group.misses.size()), group.symptom,
               request_text(point.request, vendor), measured_text(point, judge),
               decimal(first.claimed_blocks_per_cu), group.cause.value_or("")});
  }
  return table;
}

} // namespace residency::report
