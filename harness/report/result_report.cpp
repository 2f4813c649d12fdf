#include "report/result_report.hpp"

#include "analysis/predictions_file.hpp"
#include "report/calculator_page.hpp"
#include "report/measurement_text.hpp"
#include "report/plots.hpp"
#include "report/score_tables.hpp"
#include "util/escape.hpp"
#include "util/text.hpp"

#include <set>

namespace residency {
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
    subjects.push_back({result, {result->device, result->settings, constants}, std::move(label)});
  }
  return subjects;
}

void add_scores(Document &document, const Subject &subject, bool is_one_of_many) {
  const std::vector<Score> scores = all_scores(*subject.result, subject.judge);
  const int level = is_one_of_many ? 3 : 2;
  if (is_one_of_many) {
    document.heading(subject.label);
  }
  document.heading("Scoreboard", level);
  document.table(scoreboard(scores));
  document.heading("Disagreements", level);
  constexpr std::size_t most_each = 8;
  const Table disagreements = disagreement_table(*subject.result, subject.judge, scores, most_each);
  document.paragraph(disagreements.empty()
                         ? "None."
                         : text("In mean blocks per {}.", name_of(subject.result->device.unit)));
  if (!disagreements.empty()) {
    document.table(disagreements);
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
  for (const Result *result : results) {
    document.paragraph("Result: " + headline(*result));
  }
  if (const std::vector<Figure> plots = residency_plots(subjects); !plots.empty()) {
    document.heading("Residency");
    document.paragraph(
        subjects.size() == 1
            ? "Dots are the device's waves over its units. Other calculators are drawn only where "
              "they leave the model."
            : "Dots are each device's waves over its units, and lines are the model.");
    document.figures(plots);
  }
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

std::string results_csv(const Results &results, const std::optional<Chip> &constants) {
  std::string csv = text("device,target,origin,probe,{},status,saturated,waves,blocks,blocks_per_"
                         "cu_min,blocks_per_cu_max,"
                         "runtime_blocks_per_cu,model_blocks_per_cu,model_waves,limiter,verdict\n",
                         joined(key_headings(), ","));
  for (const Subject &subject : subjects_of(results, constants)) {
    const DeviceIdentity &device = subject.result->device;
    const std::string start = text("{},{},{}", csv_cell(device.name), csv_cell(device.target),
                                   name_of(subject.result->origin));
    for (const Point &point : subject.result->points) {
      const auto claim = subject.judge.claim(the_model(), point.request);
      const auto verdict = claim ? subject.judge.verdict(point, *claim) : std::nullopt;
      csv += text(
          "{},{},{},{},{},{},{},{},{},{}\n", start, name_of(point.request.probe),
          joined(key_of(device, point.request), ","), name_of(point.status), point.saturated,
          point.status == Status::ok ? text("{},{}", point.waves, point.blocks) : ",",
          point.locations ? text("{},{}", point.locations->blocks_per_cu.min(),
                                 point.locations->blocks_per_cu.max())
                          : ",",
          point.runtime_blocks_per_cu ? std::to_string(*point.runtime_blocks_per_cu) : "",
          claim ? text("{},{},{}", claim->blocks_per_cu, claim->waves, limiter_text(*claim)) : ",,",
          verdict ? name_of(*verdict) : "");
    }
  }
  return csv;
}

std::map<std::string, std::string> site_pages(const Results &results,
                                              const std::optional<Chip> &constants) {
  std::map<std::string, Results> results_by_page;
  std::vector<Score> totals;
  for (const Result *result : results) {
    const DeviceIdentity &device = result->device;
    results_by_page[text("{}-{}-{}{}.html", file_name_part(device.target),
                         file_name_part(device.name), device.cus,
                         result->origin == Origin::simulated ? "-simulated" : "")]
        .push_back(result);
    add_to_totals(totals, all_scores(*result, {device, result->settings, constants}));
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
    index.link(text("{} ({}, {}): {}, {}", first.device.name, first.device.target,
                    counted(first.device.cus, name_of(first.device.unit)),
                    counted(std::ssize(page_results), "result"), name_of(first.origin)),
               name);
  }
  index.heading("Scoreboard");
  if (any_simulated(results)) {
    index.warning(no_evidence);
  }
  index.table(scoreboard(totals));
  pages.emplace("index.html", index.html());
  return pages;
}

} // namespace residency
