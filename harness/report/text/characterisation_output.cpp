#include "report/text/characterisation_output.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/order_output.hpp"
#include "report/text/table.hpp"
#include "result/architecture_file.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

Json value_json(Constant constant, std::optional<int> value) {
  if (!value) {
    return {};
  }
  if (constant == Constant::agpr_file) {
    return name_of(static_cast<AgprFile>(*value));
  }
  return constant == Constant::every_block_takes_a_barrier ? Json(*value != 0) : Json(*value);
}

std::string value_text(Constant constant, std::optional<int> value) {
  if (!value) {
    return "-";
  }
  const Json json = value_json(constant, value);
  return json.is_string() ? json.get<std::string>() : compact_json(json);
}

template <class Item> std::string first_few(const std::vector<Item> &items) {
  constexpr std::size_t shown = 6;
  return items.size() <= shown
             ? joined(items)
             : text("{}, ... {} ({} in all)", joined(std::span{items}.first(shown - 2)),
                    items.back(), items.size());
}

std::string confidence_text(const analysis::Finding &finding) {
  if (finding.confidence != analysis::Confidence::ambiguous) {
    return std::string{name_of(finding.confidence)};
  }
  if (finding.may_be_higher) {
    return text("ambiguous: {} or more", *finding.candidates.begin());
  }
  std::vector<std::string> candidates;
  candidates.reserve(finding.candidates.size());
  for (const int candidate : finding.candidates) {
    candidates.push_back(value_text(finding.constant, candidate));
  }
  return text("ambiguous: {}", first_few(candidates));
}

std::optional<int> shown_value(const analysis::Finding &finding) {
  return finding.confidence == analysis::Confidence::contradictory ? std::nullopt : finding.value;
}

std::string topology_text(const Result &result, const Chip &chip) {
  if (result.device.topology.empty()) {
    return "not known: the locations are not credible";
  }
  const std::vector<int> sizes = engine_sizes(chip);
  return text("{}, {}, {}; {} in each engine", counted(chip.dies, "die"),
              counted(chip.engines.value_or(1), "engine"),
              counted(chip.cus, name_of(result.device.unit)),
              span_text(std::ranges::min(sizes), std::ranges::max(sizes)));
}

std::string unexplained_text(const Result &result, const analysis::Fit &fit) {
  std::vector<std::string> headings = request_headings(result.device.vendor);
  headings.insert(headings.begin(), "point");
  headings.insert(headings.end(), {"blocks", "best fit"});
  Table table{headings};
  const analysis::Judge judge{result, fit.chip};
  constexpr std::size_t shown = 12;
  for (const std::size_t index :
       std::span{fit.unexplained}.first(std::min(shown, fit.unexplained.size()))) {
    const Point &point = result.points[index];
    const auto claim = judge.claim(calculators::the_model(), point.request);
    std::vector<std::string> row = request_cells(point.request, judge.device().vendor);
    row.insert(row.begin(), std::to_string(index));
    row.insert(row.end(),
               {measured_text(point, judge), claim ? decimal(claim->blocks_per_cu) : "-"});
    table.add(std::move(row));
  }
  return text(
      "CONTRADICTORY: no setting of the constants explains every point, so this device breaks the "
      "model's\nform. The best fit is wrong on {} of the {} points, and stands on the others.\n{}",
      fit.unexplained.size(), result.points.size(), table.plain("  "));
}

std::string constants_text(const analysis::Characterisation &found) {
  Table table{{"<constant", "inferred", "built in", "<", "<confidence", "<by points"}};
  bool any_differs = false;
  for (const analysis::Finding &finding : found.fit.findings) {
    const Constant constant = finding.constant;
    const auto built_in = found.built_in.find(constant);
    const bool is_built_in = built_in != found.built_in.end();
    const bool differs = is_built_in && built_in->second.is_ruled_out;
    any_differs = any_differs || differs;
    table.add({std::string{name_of(constant)}, value_text(constant, shown_value(finding)),
               is_built_in ? value_text(constant, built_in->second.value) : "", differs ? "!" : "",
               confidence_text(finding), first_few(finding.points)});
  }
  return table.plain() + (any_differs ? "! The points rule out the built-in value.\n" : "");
}

Json finding_json(const analysis::Finding &finding, const analysis::Characterisation &found) {
  const Constant constant = finding.constant;
  Json json{{"confidence", name_of(finding.confidence)},
            {"value", value_json(constant, shown_value(finding))},
            {"points", finding.points}};
  if (finding.confidence == analysis::Confidence::ambiguous) {
    for (const int candidate : finding.candidates) {
      json["candidates"].push_back(value_json(constant, candidate));
    }
    json["may_be_higher"] = finding.may_be_higher;
  }
  if (const auto built_in = found.built_in.find(constant); built_in != found.built_in.end()) {
    json["built_in"] = value_json(constant, built_in->second.value);
    json["differs"] = built_in->second.is_ruled_out;
  }
  return json;
}

} // namespace

std::string characterisation_text(const Result &result, const analysis::Characterisation &found) {
  const analysis::Fit &fit = found.fit;
  Table questions{{"<Topology", "<" + topology_text(result, fit.chip)}};
  for (const auto &[question, answer] : found.questions) {
    questions.add({question, answer});
  }
  const std::string runtime =
      found.runtime_contradictions.empty()
          ? "Nothing that the runtime advertises is contradicted."
          : "The runtime is contradicted:\n  " + joined(found.runtime_contradictions, "\n  ");
  const std::string conclusion =
      fit.unexplained.empty()
          ? text("The fit is wrong on none of the {} points, including {} that it did not use.\n",
                 result.points.size(), fit.checked)
          : unexplained_text(result, fit);
  const std::string order =
      found.order ? order_table(*found.order, result.device.unit).plain() + '\n' : "";
  return text("{}\n\n{}\n{}\n{}{}\n\n{}", headline(result), constants_text(found),
              questions.plain(), order, runtime, conclusion);
}

std::string characterisation_json(const Result &result, const analysis::Characterisation &found) {
  const analysis::Fit &fit = found.fit;
  Json file = architecture_json(fit.chip);
  Json findings{{"origin", name_of(result.origin)},
                {"points", result.points.size()},
                {"checked_points", fit.checked},
                {"contradictory", !fit.unexplained.empty()},
                {"unexplained_points", fit.unexplained},
                {"full_engine_stalls", file["dispatch"]["full_engine_stalls"]},
                {"placement", file["dispatch"]["placement"]},
                {"order", found.order ? order_json(*found.order) : Json()},
                {"runtime_contradictions", found.runtime_contradictions}};
  for (const analysis::Finding &finding : fit.findings) {
    findings["constants"][std::string{name_of(finding.constant)}] = finding_json(finding, found);
  }
  for (const auto &[question, answer] : found.questions) {
    findings["questions"][question] = answer;
  }
  file["findings"] = findings;
  return indented_json(file);
}

} // namespace residency::report
