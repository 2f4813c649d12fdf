#include "analysis/compare.hpp"

#include "cli/subcommands.hpp"
#include "report/measurement_text.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency {
namespace {

std::string runtime_text(const Point &point) {
  return point.runtime_blocks_per_cu ? std::to_string(*point.runtime_blocks_per_cu) : "-";
}

std::string waves_text(const Point &point) {
  return point.status == Status::ok ? std::to_string(point.waves)
                                    : std::string{name_of(point.status)};
}

std::string difference_text(const Result &before, const Result &after, std::size_t most_points) {
  const Difference difference = difference_between(before, after);
  std::string result;
  for (const auto &[name, old_value, new_value] : difference.properties) {
    result += text("  {}: {} -> {}\n", name, old_value.empty() ? "none" : old_value,
                   new_value.empty() ? "none" : new_value);
  }
  result += text("  {} of {} in common differ", difference.points.size(),
                 counted(difference.common_points, "point"));
  result += difference.only_before + difference.only_after == 0
                ? ".\n"
                : text("; {} are missing and {} are new.\n", difference.only_before,
                       difference.only_after);

  std::vector<std::string> headings = request_headings(before.device.vendor);
  headings.insert(headings.end(), {"waves", "blocks per CU", "runtime's answer"});
  Table table{headings};
  const Judge old_judge{before.device, before.settings};
  const Judge new_judge{after.device, after.settings};
  const auto change = [](const std::string &from, const std::string &to) {
    return from == to ? from : text("{} -> {}", from, to);
  };
  for (const auto &[old_point, new_point] :
       std::span{difference.points}.first(std::min(most_points, difference.points.size()))) {
    std::vector<std::string> row = request_cells(old_point->request);
    row.insert(row.end(),
               {change(waves_text(*old_point), waves_text(*new_point)),
                change(measured_text(*old_point, old_judge), measured_text(*new_point, new_judge)),
                old_point->runtime_blocks_per_cu || new_point->runtime_blocks_per_cu
                    ? change(runtime_text(*old_point), runtime_text(*new_point))
                    : ""});
    table.add(std::move(row));
  }
  return table.empty() ? result
                       : result + table.plain("    ") +
                             (most_points < difference.points.size() ? "    ...\n" : "");
}

Json difference_json(const Result &before, const Result &after) {
  const Difference difference = difference_between(before, after);
  Json json{{"properties", Json::array()},
            {"common_points", difference.common_points},
            {"missing_points", difference.only_before},
            {"new_points", difference.only_after},
            {"changed_points", Json::array()}};
  for (const auto &[name, old_value, new_value] : difference.properties) {
    json["properties"].push_back({{"name", name}, {"before", old_value}, {"after", new_value}});
  }
  const auto outcome = [](const Point &point) {
    return Json{{"status", name_of(point.status)},
                {"waves", point.waves},
                {"runtime_blocks_per_cu", or_null(point.runtime_blocks_per_cu)}};
  };
  for (const auto &[old_point, new_point] : difference.points) {
    Json entry = request_json(before.device, old_point->request);
    entry["before"] = outcome(*old_point);
    entry["after"] = outcome(*new_point);
    json["changed_points"].push_back(std::move(entry));
  }
  return json;
}

std::vector<std::string> paths_of(const Group &group) {
  std::vector<std::string> paths(group.members.size());
  std::ranges::transform(group.members, paths.begin(), &NamedResult::path);
  return paths;
}

std::string groups_json(const std::vector<Group> &groups) {
  Json json{{"identical", groups.size() == 1}, {"outliers", Json::array()}};
  for (const Group &group : groups) {
    const Result &result = group.members.front()->result;
    Json entry{{"files", paths_of(group)},
               {"device", result.device.name},
               {"origin", name_of(result.origin)}};
    if (&group != groups.data()) {
      entry["difference"] = difference_json(groups.front().members.front()->result, result);
      json["outliers"].insert(json["outliers"].end(), entry["files"].begin(), entry["files"].end());
    }
    json["groups"].push_back(std::move(entry));
  }
  return indented_json(json);
}

std::string groups_text(const std::vector<Group> &groups, const std::vector<NamedResult> &results) {
  const NamedResult &usual = *groups.front().members.front();
  if (groups.size() == 1) {
    return text("All {} results are identical: {}\n", results.size(), headline(usual.result));
  }
  if (results.size() == 2) {
    const NamedResult &other = results.back();
    return text("{}: {}\n{}: {}\n\n{}", printable(usual.path), headline(usual.result),
                printable(other.path), headline(other.result),
                difference_text(usual.result, other.result, SIZE_MAX));
  }
  std::string report = text(
      "{} results fall into {} groups. The largest has {}, such as {}:\n  {}\n", results.size(),
      groups.size(), groups.front().members.size(), printable(usual.path), headline(usual.result));
  for (const Group &group : std::span{groups}.subspan(1)) {
    constexpr std::size_t points_shown = 5;
    report += text("\nOutlier: {}\n{}", printable(joined(paths_of(group))),
                   difference_text(usual.result, group.members.front()->result, points_shown));
  }
  return report;
}

} // namespace

Exit run_compare(Command &command) {
  std::vector<std::string> inputs;
  bool strict = false;
  command.words("results", "RESULT", inputs, "Result files, or folders of them");
  command.flag("--strict", strict, "Exit with status 1 unless all are identical");
  command.require("results");
  command.parse();

  const std::vector<NamedResult> results = read_results(inputs);
  if (results.size() < 2) {
    throw InputError("it takes two results or more to compare");
  }
  const std::vector<Group> groups = group_results(results);
  print(command.wants_json() ? groups_json(groups) : groups_text(groups, results));
  return strict && groups.size() > 1 ? Exit::check_failed : Exit::done;
}

} // namespace residency
