#include "report/text/comparison_output.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/table.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

std::string runtime_text(const Point &point) {
  return point.runtime_blocks_per_cu ? std::to_string(*point.runtime_blocks_per_cu) : "-";
}

std::string waves_text(const Point &point) {
  return point.status() == Status::ok ? std::to_string(point.all_waves())
                                      : std::string{name_of(point.status())};
}

std::string difference_text(const Result &before, const analysis::Group &group,
                            std::size_t most_points) {
  const Result &after = group.members.front()->result;
  const analysis::Difference &difference = group.from_largest;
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
  headings.insert(headings.end(),
                  {text("{}s", vocabulary_of(before.device.vendor).wave),
                   text("blocks per {}", name_of(before.device.unit)), "runtime's answer"});
  Table table{headings};
  const analysis::Judge old_judge{before};
  const analysis::Judge new_judge{after};
  const auto change = [](const std::string &from, const std::string &to) {
    return from == to ? from : text("{} -> {}", from, to);
  };
  for (const auto &[old_point, new_point] :
       std::span{difference.points}.first(std::min(most_points, difference.points.size()))) {
    std::vector<std::string> row = request_cells(old_point->request, before.device.vendor);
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

std::vector<std::string> paths_of(std::span<const analysis::Group> groups) {
  std::vector<std::string> paths;
  for (const analysis::Group &group : groups) {
    std::ranges::transform(group.members, std::back_inserter(paths), &NamedResult::path);
  }
  return paths;
}

void write_outcome(JsonWriter &json, const Point &point) {
  json.object([&] {
    json.member("status", name_of(point.status()));
    json.member("waves", point.all_waves());
    json.member("runtime_blocks_per_cu", point.runtime_blocks_per_cu);
  });
}

void write_difference(JsonWriter &json, const analysis::Difference &difference,
                      const DeviceIdentity &device) {
  json.key("properties").list([&] {
    for (const analysis::Difference::Property &property : difference.properties) {
      json.object([&] {
        json.member("name", property.name);
        json.member("before", property.before);
        json.member("after", property.after);
      });
    }
  });
  json.member("common_points", difference.common_points);
  json.member("missing_points", difference.only_before);
  json.member("new_points", difference.only_after);
  json.key("changed_points").list([&] {
    for (const analysis::Difference::ChangedPoint &changed : difference.points) {
      json.object([&] {
        write_request(json, device, changed.before->request);
        write_outcome(json.key("before"), *changed.before);
        write_outcome(json.key("after"), *changed.after);
      });
    }
  });
}

void write_group(JsonWriter &json, const analysis::Group &group, const analysis::Group &largest) {
  const Result &result = group.members.front()->result;
  json.member("files", paths_of({&group, 1}));
  json.member("device", result.device.name);
  json.member("origin", name_of(result.origin));
  if (&group != &largest) {
    const DeviceIdentity &usual = largest.members.front()->result.device;
    json.key("difference").object([&] { write_difference(json, group.from_largest, usual); });
  }
}

} // namespace

std::string comparison_text(const std::vector<analysis::Group> &groups) {
  const NamedResult &usual = *groups.front().members.front();
  const std::size_t results = paths_of(groups).size();
  if (groups.size() == 1) {
    return text("All {} results are identical: {}\n", results, headline(usual.result));
  }
  if (results == 2) {
    const NamedResult &other = *groups.back().members.front();
    return text("{}: {}\n{}: {}\n\n{}", printable(usual.path), headline(usual.result),
                printable(other.path), headline(other.result),
                difference_text(usual.result, groups.back(), SIZE_MAX));
  }
  std::string lines = text(
      "{} results fall into {} groups. The largest has {}, such as {}:\n  {}\n", results,
      groups.size(), groups.front().members.size(), printable(usual.path), headline(usual.result));
  for (const analysis::Group &group : std::span{groups}.subspan(1)) {
    constexpr std::size_t points_shown = 5;
    lines += text("\nOutlier: {}\n{}", printable(joined(paths_of({&group, 1}))),
                  difference_text(usual.result, group, points_shown));
  }
  return lines;
}

void write_comparison_json(const std::vector<analysis::Group> &groups, const Sink &sink) {
  constexpr auto lines = JsonWriter::Layout::item_per_line;
  JsonWriter json{sink};
  const auto write_groups = [&] {
    for (const analysis::Group &group : groups) {
      json.object([&] { write_group(json, group, groups.front()); }, lines);
    }
  };
  const auto write_members = [&] {
    json.member("identical", groups.size() == 1);
    json.member("outliers", paths_of(std::span{groups}.subspan(1)));
    json.key("groups").list(write_groups, lines);
  };
  json.object(write_members, lines);
}

} // namespace residency::report
