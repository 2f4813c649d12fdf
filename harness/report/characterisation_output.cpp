#include "report/characterisation_output.hpp"

#include "analysis/characterise/questions.hpp"
#include "report/measurement_text.hpp"
#include "result/architecture_file.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency {
namespace {

Json value_json(const std::string &key, int value) {
  if (key == "agpr_file") {
    return name_of(static_cast<AgprFile>(value));
  }
  return key == "every_block_takes_a_barrier" ? Json(value != 0) : Json(value);
}

std::string value_text(const std::string &key, int value) {
  const Json json = value_json(key, value);
  return json.is_string() ? json.get<std::string>() : compact_json(json);
}

template <class Item> std::string first_few(const std::vector<Item> &items) {
  constexpr std::size_t shown = 6;
  return items.size() <= shown
             ? joined(items)
             : text("{}, ... {} ({} in all)", joined(std::span{items}.first(shown - 2)),
                    items.back(), items.size());
}

std::string confidence_text(const Constant &constant) {
  std::vector<std::string> candidates;
  candidates.reserve(constant.candidates.size());
  for (const int candidate : constant.candidates) {
    candidates.push_back(value_text(constant.key, candidate));
  }
  return constant.confidence == Confidence::ambiguous
             ? text("ambiguous: {}{}", first_few(candidates),
                    constant.may_be_higher ? " or more" : "")
             : std::string{name_of(constant.confidence)};
}

bool has_value(const Constant &constant) {
  return constant.confidence != Confidence::contradictory &&
         (constant.confidence != Confidence::not_limiting || constant.value != 0);
}

std::string topology_text(const Result &result, const Chip &chip) {
  if (result.device.topology.empty()) {
    return "not known: the locations are not credible";
  }
  const std::vector<int> sizes = engine_sizes(chip);
  return text("{}, {}, {}; {} in each engine", counted(chip.dies, "die"),
              counted(chip.engines, "engine"), counted(chip.cus, name_of(result.device.unit)),
              span_text(std::ranges::min(sizes), std::ranges::max(sizes)));
}

std::string unexplained_text(const Result &result, const Fit &fit) {
  std::vector<std::string> headings = request_headings(result.device.vendor);
  headings.insert(headings.begin(), "point");
  headings.insert(headings.end(), {"blocks", "best fit"});
  Table table{headings};
  const Judge judge{result.device, result.settings, fit.chip};
  constexpr std::size_t shown = 12;
  for (const std::size_t index :
       std::span{fit.unexplained}.first(std::min(shown, fit.unexplained.size()))) {
    const Point &point = result.points[index];
    const auto claim = judge.claim(the_model(), point.request);
    std::vector<std::string> row = request_cells(point.request);
    row.insert(row.begin(), std::to_string(index));
    row.insert(row.end(),
               {measured_text(point, judge), claim ? decimal(claim->blocks_per_cu) : "-"});
    table.add(std::move(row));
  }
  return text(
      "CONTRADICTORY: no setting of the constants explains {} of the {} points, so this device "
      "breaks the model's form.\n{}",
      fit.unexplained.size(), result.points.size(), table.plain("  "));
}

} // namespace

std::string characterisation_text(const Result &result, const Fit &fit) {
  const std::optional<Chip> built_in = Judge{result.device, result.settings}.chip();
  Table table{{"<constant", "inferred", "built in", "<", "<confidence", "<by points"}};
  bool any_differs = false;
  for (const Constant &constant : fit.constants) {
    const bool differs = built_in && rules_out(constant, *built_in, result);
    any_differs = any_differs || differs;
    table.add({constant.key, has_value(constant) ? value_text(constant.key, constant.value) : "-",
               built_in ? value_text(constant.key, value_of(*built_in, constant.key)) : "",
               differs ? "!" : "", confidence_text(constant), first_few(constant.points)});
  }
  Table findings{{"<Topology", "<" + topology_text(result, fit.chip)}};
  for (const auto &[question, answer] : open_questions(result, fit)) {
    findings.add({question, answer});
  }
  const std::vector<std::string> contradictions = runtime_contradictions(result, fit);
  return text("{}\n\n{}{}\n{}\n{}\n\n{}", headline(result), table.plain(),
              any_differs ? "! The points rule out the built-in value.\n" : "", findings.plain(),
              contradictions.empty()
                  ? "Nothing that the runtime advertises is contradicted."
                  : "The runtime is contradicted:\n  " + joined(contradictions, "\n  "),
              fit.unexplained.empty() ? text("The fit explains all the evidence of {} points, "
                                             "including {} that it did not use.\n",
                                             result.points.size(), fit.checked)
                                      : unexplained_text(result, fit));
}

std::string characterisation_json(const Result &result, const Fit &fit) {
  const std::optional<Chip> built_in = Judge{result.device, result.settings}.chip();
  Json findings{{"origin", name_of(result.origin)},
                {"points", result.points.size()},
                {"checked_points", fit.checked},
                {"contradictory", !fit.unexplained.empty()},
                {"unexplained_points", fit.unexplained},
                {"full_engine_stalls", fit.engines_stall},
                {"runtime_contradictions", runtime_contradictions(result, fit)}};
  for (const Constant &constant : fit.constants) {
    Json entry{{"confidence", name_of(constant.confidence)},
               {"value", has_value(constant) ? value_json(constant.key, constant.value) : Json()},
               {"points", constant.points}};
    if (constant.confidence == Confidence::ambiguous) {
      for (const int candidate : constant.candidates) {
        entry["candidates"].push_back(value_json(constant.key, candidate));
      }
      entry["may_be_higher"] = constant.may_be_higher;
    }
    if (built_in) {
      entry["built_in"] = value_json(constant.key, value_of(*built_in, constant.key));
      entry["differs"] = rules_out(constant, *built_in, result);
    }
    findings["constants"][constant.key] = entry;
  }
  for (const auto &[question, answer] : open_questions(result, fit)) {
    findings["questions"][question] = answer;
  }
  Json file = architecture_json(fit.chip);
  if (!fit.unexplained.empty()) {
    file.erase("architecture");
  }
  file["findings"] = findings;
  return indented_json(file);
}

} // namespace residency
