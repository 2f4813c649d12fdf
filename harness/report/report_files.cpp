#include "report/report_files.hpp"

#include "report/text/places_output.hpp"
#include "report/text/results_csv.hpp"
#include "report/web/result_report.hpp"
#include "report/web/site.hpp"
#include "report/web/site_record.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <set>

namespace residency::report {
namespace {

namespace fs = std::filesystem;

enum class Form { markdown, html, csv, site };

Form form_of(const std::string &output) {
  const std::string extension = lower_case(fs::path{output}.extension().string());
  if (output.empty() || (is_stream(output) && extension.empty())) {
    return Form::markdown;
  }
  if (output.ends_with('/') || fs::is_directory(output) || extension.empty()) {
    return Form::site;
  }
  if (extension == ".md") {
    return Form::markdown;
  }
  if (extension == ".html") {
    return Form::html;
  }
  if (extension == ".csv") {
    return Form::csv;
  }
  throw InputError(
      text("-o ends in .html, .md or .csv, or in / for a site, not {}", in_quotes(extension)));
}

/// The plots' folder, as a link in `output` must name it.
std::string link_to(const std::string &svg_folder, const std::string &output) {
  if (svg_folder.empty() || is_stream(output)) {
    return svg_folder;
  }
  return fs::relative(svg_folder, fs::absolute(output).parent_path());
}

std::vector<const Result *> results_of(const std::vector<NamedResult> &named) {
  std::vector<const Result *> results(named.size());
  std::ranges::transform(named, results.begin(),
                         [](const NamedResult &each) { return &each.result; });
  return results;
}

void require_records(const std::vector<const Result *> &results) {
  const auto has_records = [](const Point &point) {
    return point.census() != nullptr && !point.census()->records.empty();
  };
  const auto has_any = [&](const Result *result) {
    return std::ranges::any_of(result->points, has_records);
  };
  if (std::ranges::none_of(results, has_any)) {
    throw InputError("--waves needs a result that was measured with --raw");
  }
}

} // namespace

void require_known_form(const ReportPlaces &places) { form_of(places.output); }

std::vector<NamedResult> without_own_copies(std::vector<NamedResult> named,
                                            const ReportPlaces &places) {
  if (form_of(places.output) != Form::site) {
    return named;
  }
  std::set<std::string> copies;
  for (const fs::path &path : files_of_last_build(places.output)) {
    copies.insert(destination_of(path));
  }
  const auto is_copy = [&](const NamedResult &each) {
    return copies.contains(destination_of(each.path));
  };
  if (!std::ranges::all_of(named, is_copy)) {
    std::erase_if(named, is_copy);
  }
  return named;
}

std::string report_markdown(const std::vector<NamedResult> &named,
                            const std::optional<Chip> &constants) {
  return result_report(analysis::results_by_device(results_of(named), constants)).markdown("");
}

std::vector<std::string> write_report(const std::vector<NamedResult> &named,
                                      const std::optional<Chip> &constants,
                                      const ReportPlaces &places,
                                      std::vector<std::string> other_inputs) {
  const std::string &output = places.output;
  const std::string &svg_folder = places.svg_folder;
  const Form form = form_of(output);
  const std::vector<const Result *> results = results_of(named);
  const bool is_one_page = !output.empty() && (form == Form::markdown || form == Form::html);
  const bool needs_document = !svg_folder.empty() || is_one_page;
  const std::vector<analysis::DeviceResults> devices =
      needs_document || form == Form::site ? analysis::results_by_device(results, constants)
                                           : std::vector<analysis::DeviceResults>{};
  const Document document = needs_document ? result_report(devices) : Document{""};
  std::vector<fs::path> last_build =
      form == Form::site ? files_of_last_build(output) : std::vector<fs::path>{};

  std::ranges::transform(named, std::back_inserter(other_inputs), &NamedResult::path);
  // Every file is checked before any is written.
  OutputPlan plan{std::move(other_inputs)};
  std::vector<std::pair<std::string, std::string>> files;
  const auto add_to_folder = [&](const fs::path &folder, const std::string &name,
                                 std::string contents) {
    const fs::path path = folder / name;
    const bool is_unchanged = std::erase(last_build, path) != 0;
    fs::create_directories(path.parent_path());
    plan.add_implied(path, "report", [&](const std::string &existing) {
      return is_unchanged || is_by_report(existing) ||
             (fs::file_size(existing) == contents.size() &&
              read_bytes(existing, contents.size()) == contents);
    });
    files.emplace_back(path, std::move(contents));
  };
  const auto add_output = [&](std::string contents) {
    plan.add_named(output);
    files.emplace_back(output, std::move(contents));
  };
  if (!svg_folder.empty()) {
    for (const Figure &figure : document.all_figures()) {
      add_to_folder(svg_folder, figure.name + ".svg", figure.svg(true));
    }
  }
  if (form == Form::site) {
    for (auto &[name, page] : site_files(devices, constants)) {
      add_to_folder(output, name, std::move(page));
    }
  } else if (form == Form::html) {
    add_output(document.html());
  } else if (form == Form::csv) {
    add_output(results_csv(results, constants));
  } else if (!output.empty()) {
    add_output(document.markdown(link_to(svg_folder, output)));
  }
  if (!places.waves_csv.empty()) {
    require_records(results);
    plan.add_named(places.waves_csv);
  } else if (files.empty()) {
    throw InputError("there is nothing to plot: no two points differ along just one axis");
  }

  std::vector<std::string> written;
  for (const auto &[path, contents] : files) {
    write_output(path, contents);
    written.push_back(path);
  }
  // What is left of the last build is stale, unless it is an input.
  for (const fs::path &stale : last_build) {
    if (std::ranges::none_of(
            named, [&](const NamedResult &each) { return is_same_file(each.path, stale); })) {
      fs::remove(stale);
    }
  }
  if (!places.waves_csv.empty()) {
    write_output(places.waves_csv, [&](const Sink &sink) { write_waves_csv(results, sink); });
    written.push_back(places.waves_csv);
  }
  return written;
}

} // namespace residency::report
