#include "report/text/score_tables.hpp"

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

} // namespace residency::report
