#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/result_report.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <istream>

namespace residency {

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

bool is_by_report(const std::string &path) {
  constexpr std::size_t enough_bytes = 1024;
  std::string start(enough_bytes, '\0');
  open_text(path)->read(start.data(), std::ssize(start));
  return is_report_page(start) || is_figure_file(start);
}

} // namespace

Exit run_report(Command &command) {

  std::vector<std::string> inputs;
  std::string output;
  std::string svg_folder;
  ArchitectureChoice architecture;
  command.words("results", "RESULT", inputs, "Result files, or folders of them");
  command.word(
      "-o,--output", "FILE", output,
      "FILE.html, FILE.md, FILE.csv, or DIR/ for a site (default: Markdown on standard output)");
  command.word("--svg", "DIR", svg_folder, "Write each plot as a file");
  architecture.declare(command);
  command.require("results");
  command.parse();

  const Form form = form_of(output);
  const std::optional<Chip> constants = architecture.read();
  const std::vector<NamedResult> named = read_results(inputs);
  std::vector<const Result *> results;
  std::vector<std::string> input_paths{architecture.path};
  for (const NamedResult &each : named) {
    results.push_back(&each.result);
    input_paths.push_back(each.path);
  }

  const bool needs_document = !svg_folder.empty() || form == Form::markdown || form == Form::html;
  const Document document = needs_document ? result_report(results, constants) : Document{""};
  if (output.empty() && svg_folder.empty()) {
    const std::string markdown = document.markdown("");
    print(command.wants_json() ? indented_json({{"markdown", markdown}}) : markdown);
    return Exit::done;
  }

  // Every file is checked before any is written.
  OutputPlan plan{input_paths};
  std::vector<std::pair<std::string, std::string>> files;
  const auto add_to_folder = [&](const fs::path &folder, const std::string &name,
                                 std::string contents) {
    fs::create_directories(folder);
    plan.add_implied(folder / name, "report", is_by_report);
    files.emplace_back(folder / name, std::move(contents));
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
    for (auto &[name, page] : site_pages(results, constants)) {
      add_to_folder(output, name, std::move(page));
    }
  } else if (form == Form::html) {
    add_output(document.html());
  } else if (form == Form::csv) {
    add_output(results_csv(results, constants));
  } else if (!output.empty()) {
    add_output(document.markdown(link_to(svg_folder, output)));
  }
  if (files.empty()) {
    throw InputError("there is nothing to plot: no two points differ along just one axis");
  }

  std::vector<std::string> written;
  for (const auto &[path, contents] : files) {
    write_output(path, contents);
    written.push_back(path);
  }
  report_written(written, command);
  return Exit::done;
}

} // namespace residency
