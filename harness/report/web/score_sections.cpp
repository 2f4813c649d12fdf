#include "report/web/score_sections.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/score_tables.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

using analysis::Verdict;

/// A phone shows only the first few columns, so those are the ones that matter most.
Table scoreboard_for_a_page(std::span<const analysis::Score> scores) {
  Table table{{"<calculator", "wrong", "exact", "answered", "within 1%", "placement", "unfilled",
               "lower bound", "no answer"}};
  for (const analysis::Score &score : scores) {
    const auto cell = [&](Verdict verdict) {
      return score.answered() == 0 ? "-" : std::to_string(score.count(verdict));
    };
    table.add({score.name, cell(Verdict::wrong), cell(Verdict::exact),
               std::to_string(score.answered()), cell(Verdict::close), cell(Verdict::placement),
               cell(Verdict::unfilled), cell(Verdict::lower_bound),
               std::to_string(score.unanswered)});
  }
  return table;
}

std::string sentence_about(const analysis::MergedMisses &misses) {
  const analysis::MissGroup &group = *misses.first;
  const Result &result = *misses.run->result;
  const analysis::Miss &first = group.misses.front();
  const Point &point = result.points[first.point];
  return text("{}: {}. Such as {}: held {}, predicted {}.{}{}", counted(misses.points, "point"),
              group.symptom, request_text(point.request, result.device.vendor),
              measured_text(point, misses.run->judge), decimal(first.claimed_blocks_per_cu),
              group.cause ? text(" Cause: {}.", *group.cause) : "",
              misses.census_confirms_claims ? " A census of the same kernel held just what was "
                                              "predicted, so it is the counter that miscounted."
                                            : "");
}

} // namespace

void add_scoreboard(Document &document, std::span<const analysis::Score> scores) {
  document.table_in_each_form(scoreboard_for_a_page(scores), scoreboard(scores));
  document.paragraph("The model is this project's, and the runtime is the answer that HIP or CUDA "
                     "gave when the point was measured. " +
                     versions_note(scores));
}

void add_verdict_terms(Document &document) {
  document.definitions({
      {"point", "One kernel and launch, with the blocks that the GPU was seen to hold at once."},
      {"wrong", "A compute unit held more blocks than predicted, or even the fullest held fewer."},
      {"exact", "Every compute unit held what was predicted; in a trace, the fullest did."},
      {"within 1%", "Only a total was counted, and it is that close."},
      {"placement",
       "The blocks load the SIMDs unevenly, and fewer fitted, but no fewer than that can explain."},
      {"unfilled", "Right for the fullest compute unit, while others held fewer."},
      {"lower bound",
       "The work or a queue ran out first, so the point can refute an answer but not confirm it."},
      {"no answer", "The calculator does not cover that GPU or that kind of point."},
  });
}

void add_disagreements(Document &document, const analysis::DeviceResults &device) {
  const std::vector<analysis::MergedMisses> misses = device.misses();
  std::vector<std::string> never_wrong;
  for (const analysis::Score &score : device.totals) {
    if (score.answered() > 0 && score.count(Verdict::wrong) == 0) {
      never_wrong.push_back(score.name);
    }
  }
  const bool any_is_wrong = std::ranges::any_of(
      misses, [](const auto &each) { return each.first->verdict == Verdict::wrong; });
  document.paragraph(text(
      "{}{}",
      never_wrong.empty() ? "" : text("Wrong on none of these points: {}. ", joined(never_wrong)),
      any_is_wrong
          ? text(
                "Below, figures are blocks per {}, and a cause is named only where it accounts for "
                "every answer of that calculator.",
                name_of(device.device().unit))
          : ""));
  for (const analysis::Score &score : device.totals) {
    std::vector<std::string> sentences;
    for (const analysis::MergedMisses &each : misses) {
      if (each.first->entrant == score.name && each.first->verdict == Verdict::wrong) {
        sentences.push_back(sentence_about(each));
      }
    }
    if (!sentences.empty()) {
      document.heading(text("{} is wrong on {} of {}", score.name, score.count(Verdict::wrong),
                            counted(score.answered(), "point")),
                       4);
      document.list(sentences);
    }
  }
}

} // namespace residency::report
