#include "report/web/result_report.hpp"

#include "analysis/validation.hpp"
#include "report/text/descriptions.hpp"
#include "report/text/order_output.hpp"
#include "report/text/score_tables.hpp"
#include "report/text/trace_text.hpp"
#include "report/web/calculator_page.hpp"
#include "report/web/plots.hpp"
#include "util/escape.hpp"
#include "util/text.hpp"

#include <set>

namespace residency::report {
namespace {

using Results = std::vector<const Result *>;

bool any_simulated(const Results &results) {
  return std::ranges::count(results, Origin::simulated, &Result::origin) > 0;
}

std::vector<Subject> subjects_of(const Results &results, const std::optional<Chip> &constants) {
  std::vector<Subject> subjects;
  for (const Result *result : results) {
    std::string label = text("{}{}", result->device.name,
                             result->origin == Origin::simulated ? " (simulated)" : "");
    if (std::ranges::count_if(results, [&](const Result *other) {
          return other->device.name == result->device.name;
        }) > 1) {
      label = text("{}. {}{}{}", subjects.size() + 1, label, result->suite.empty() ? "" : ", ",
                   result->suite);
    }
    subjects.push_back({result, analysis::Judge{*result, constants}, std::move(label)});
  }
  return subjects;
}

void add_timelines(Document &document, std::span<const Subject> subjects) {
  std::vector<Figure> figures;
  for (const Subject &subject : subjects) {
    for (const Point &point : subject.result->points) {
      std::string name = figures.empty() ? "timeline" : text("timeline-{}", figures.size() + 1);
      if (auto figure =
              point.trace() != nullptr ? timeline(subject, point, std::move(name)) : std::nullopt) {
        figures.push_back(*std::move(figure));
      }
    }
  }
  if (!figures.empty()) {
    document.heading("Timelines");
    document.paragraph(
        "Time is cut into intervals, and each shows the most that were resident in it.");
    document.figures(figures);
  }
}

void add_sharing(Document &document, std::span<const Subject> subjects) {
  std::vector<Figure> figures;
  for (const Subject &subject : subjects) {
    const std::string name = figures.empty() ? "beside" : text("beside-{}", figures.size() + 1);
    std::ranges::move(sharing_plots(subject, name), std::back_inserter(figures));
  }
  if (!figures.empty()) {
    document.heading("Two kernels");
    document.paragraph("The first kernel holds its place, and the second fills what is left.");
    document.figures(figures);
  }
}

void add_scores(Document &document, const Subject &subject, bool is_one_of_many) {
  const Result &result = *subject.result;
  const analysis::Scorecard card =
      scorecard_of(all_entrants(result, subject.judge), result, subject.judge);
  const int level = is_one_of_many ? 3 : 2;
  if (is_one_of_many) {
    document.heading(subject.label);
  }
  for (const Point &point : result.points) {
    if (point.trace() != nullptr) {
      document.paragraph(joined(trace_sentences(point, subject.judge), " "));
    }
  }
  if (const auto order = analysis::dispatch_order_of(result)) {
    document.heading("Dispatch", level);
    document.table(order_table(*order, result.device.unit));
  }
  document.heading("Scoreboard", level);
  document.table(scoreboard(card.scores));
  document.paragraph(versions_note(card.scores));
  for (const std::string &note :
       {refusals_sentence(result), constants_sentence(result, subject.judge)}) {
    if (!note.empty()) {
      document.paragraph(trimmed(note));
    }
  }
  document.heading("Disagreements", level);
  if (card.groups.empty()) {
    document.paragraph("None.");
  } else {
    document.paragraph(text("In blocks per {}. A cause is named only where it accounts for every "
                            "answer of that calculator.",
                            name_of(result.device.unit)));
    document.table(misses_table(card.groups, result, subject.judge));
  }

  document.heading("Provenance", level);
  Table provenance{{"<part", "<value"}};
  for (const auto &[name, value] : provenance_of(*subject.result)) {
    provenance.add({name, value});
  }
  document.table(provenance);
}

} // namespace

Document result_report(const Results &results, const std::optional<Chip> &constants) {
  const std::vector<Subject> subjects = subjects_of(results, constants);
  std::set<std::string> names;
  for (const Result *result : results) {
    names.insert(result->device.name);
  }
  Document document{names.size() > 3 ? text("Residency on {} devices", names.size())
                                     : "Residency on " + joined(names)};
  if (any_simulated(results)) {
    document.warning(no_evidence);
  }
  std::set<std::string> headlines;
  for (const Result *result : results) {
    if (const auto [line, is_new] = headlines.insert(headline(*result)); is_new) {
      document.paragraph("Result: " + *line);
    }
  }

  if (const std::vector<Figure> plots = residency_plots(subjects); !plots.empty()) {
    document.heading("Residency");
    document.paragraph(subjects.size() == 1
                           ? "Dots are means over the whole device. Other calculators are drawn "
                             "only where they leave the model."
                           : "Dots are means over a whole device, and lines are the model.");
    document.figures(plots);
  }
  add_sharing(document, subjects);
  add_timelines(document, subjects);
  std::vector<Figure> maps;
  for (const Subject &subject : subjects) {
    if (auto map = chip_map(subject, maps.empty() ? "chip" : text("chip-{}", maps.size() + 1))) {
      maps.push_back(*std::move(map));
    }
  }
  if (!maps.empty()) {
    document.heading("The chip");
    document.figures(maps);
  }
  for (const Subject &subject : subjects) {
    add_scores(document, subject, subjects.size() > 1);
  }
  return document;
}

std::map<std::string, std::string> site_pages(const Results &results,
                                              const std::optional<Chip> &constants) {
  std::map<std::string, Results> results_by_page;
  std::vector<analysis::Score> totals;
  std::set<std::string> about_constants;
  for (const Result *result : results) {
    const DeviceIdentity &device = result->device;
    results_by_page[text("{}-{}-{}{}.html", file_name_part(device.target),
                         file_name_part(device.name), device.cus,
                         result->origin == Origin::simulated ? "-simulated" : "")]
        .push_back(result);
    const analysis::Judge judge{*result, constants};
    const analysis::Trials trials = trials_of(*result, judge);
    std::vector<analysis::Score> scores;
    for (const analysis::Entrant &entrant : all_entrants(*result, judge)) {
      scores.push_back(score_of(entrant, trials, judge));
    }
    add_to_totals(totals, scores);
    if (judge.uses_given_constants()) {
      about_constants.insert(constants_sentence(*result, judge));
    }
  }
  std::map<std::string, std::string> pages{
      {"calculator.html", calculator_page(PageWriter::report)}};
  Document index{"GPU residency"};
  index.paragraph(
      "How many waves and blocks each GPU really holds, beside what the calculators say.");
  index.link("The occupancy calculator", "calculator.html");
  index.heading("Devices");
  for (const auto &[name, page_results] : results_by_page) {
    Document page = result_report(page_results, constants);
    page.link("All devices", "index.html");
    pages.emplace(name, page.html());
    const Result &first = *page_results.front();
    index.link(text("{}: {}, {}", device_text(first.device),
                    counted(std::ssize(page_results), "result"), name_of(first.origin)),
               name);
  }
  index.heading("Scoreboard");
  if (any_simulated(results)) {
    index.warning(no_evidence);
  }
  index.table(scoreboard(totals));
  index.paragraph(versions_note(totals));
  for (const std::string &sentence : about_constants) {
    index.paragraph(trimmed(sentence));
  }
  pages.emplace("index.html", index.html());
  return pages;
}

} // namespace residency::report
