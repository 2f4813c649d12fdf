#include "report/archive.hpp"

#include "report/escape.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency {
namespace {

constexpr std::string_view index_start =
    "<!-- index: `residency publish` rewrites this table -->\n";
constexpr std::string_view index_end = "<!-- end of index -->\n";

} // namespace

std::string archive_path(const Result &result) {
  const DeviceIdentity &device = result.device;
  const Software &software = result.software;
  const bool only_counter = std::ranges::all_of(
      result.points, [](const Point &point) { return point.request.probe == Probe::counter; });
  const std::string versions =
      result.origin == Origin::imported
          ? "imported"
          : text("{}-{}", file_name_part(software.runtime), file_name_part(software.driver));
  return text("{}/{}/{}-{}{}/{}{}{}.json", name_of(device.vendor), file_name_part(device.target),
              file_name_part(device.name), device.cus, lower_case(name_of(device.unit)), versions,
              result.suite.empty() ? "" : "-" + file_name_part(result.suite),
              only_counter ? "-counter" : "");
}

std::string archive_text(Result result) {
  result.settings.keep_records = false;
  result.device.id.clear(); // Which slot the card was in.
  for (Point &point : result.points) {
    point.records.clear();
  }
  constexpr std::size_t most_unpacked_bytes = 500'000;
  std::string contents = result_text(result);
  if (contents.size() > most_unpacked_bytes) {
    contents = result_text(result, Packing::shared_outcomes);
  }
  // Where placement is random, no two points share these lists. Totals and distributions stay.
  constexpr std::size_t most_bytes = 1'000'000;
  constexpr std::size_t points_kept_whole = 150;
  if (contents.size() >= most_bytes) {
    for (Point &point :
         std::span{result.points}.subspan(std::min(points_kept_whole, result.points.size()))) {
      if (point.locations) {
        point.locations = {point.locations->blocks_per_cu, point.locations->waves_per_cu};
      }
    }
    contents = result_text(result, Packing::shared_outcomes);
  }
  return contents;
}

std::string with_index(const std::string &readme, const std::vector<NamedResult> &published,
                       const std::string &folder) {
  std::string table =
      "\n| Device | Target | Units | Origin | Software or credit | Points | File |\n"
      "| --- | --- | --: | --- | --- | --: | --- |\n";
  for (const auto &[path, result] : published) {
    const std::filesystem::path relative = std::filesystem::path{path}.lexically_relative(folder);
    table += text(
        "| {} | {} | {} | {} | {} | {} | [{}]({}) |\n", markdown_text(result.device.name),
        markdown_text(result.device.target),
        counted(result.device.cus, name_of(result.device.unit)), name_of(result.origin),
        markdown_text(result.origin == Origin::imported
                          ? result.credit
                          : text("{}, {}", result.software.runtime, result.software.driver)),
        result.points.size(), markdown_text(relative.filename().string()), link_target(relative));
  }
  // An editor may have changed the line endings around the markers.
  const std::size_t start = readme.find(trimmed(index_start));
  const std::size_t end = readme.find(trimmed(index_end), start);
  const std::string index = text("{}{}\n{}", index_start, table, trimmed(index_end));
  if (end == std::string::npos) {
    return text("{}\n{}\n", readme.empty() ? "# Results\n" : readme, index);
  }
  return readme.substr(0, start) + index + readme.substr(end + trimmed(index_end).size());
}

} // namespace residency
