#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/result_report.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency {

Exit run_report(Command &command) {
  namespace fs = std::filesystem;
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

  const std::string extension = lower_case(fs::path{output}.extension().string());
  const bool is_site =
      output.ends_with('/') || fs::is_directory(output) || (!output.empty() && extension.empty());
  if (!output.empty() && !is_site && extension != ".html" && extension != ".md" &&
      extension != ".csv") {
    throw InputError(
        text("-o ends in .html, .md or .csv, or in / for a site, not {}", in_quotes(extension)));
  }
  const std::optional<Chip> constants = architecture.read();
  const std::vector<NamedResult> named = read_results(inputs);
  require_not_an_input(output, result_paths(inputs));
  std::vector<const Result *> results(named.size());
  std::ranges::transform(named, results.begin(),
                         [](const NamedResult &each) { return &each.result; });

  std::vector<std::string> written;
  const auto write = [&](const fs::path &path, std::string_view contents) {
    write_atomically(path, contents);
    written.push_back(path);
  };
  const bool needs_document = !svg_folder.empty() || !(is_site || extension == ".csv");
  const Document document = needs_document ? result_report(results, constants) : Document{""};
  if (!svg_folder.empty()) {
    fs::create_directories(svg_folder);
    for (const Figure &figure : document.all_figures()) {
      write(fs::path{svg_folder} / (figure.name + ".svg"), figure.svg(true));
    }
  }
  if (is_site) {
    fs::create_directories(output);
    for (const auto &[name, page] : site_pages(results, constants)) {
      write(fs::path{output} / name, page);
    }
  } else if (extension == ".html") {
    write(output, document.html());
  } else if (extension == ".csv") {
    write(output, results_csv(results, constants));
  } else if (extension == ".md") {
    write(output,
          document.markdown(svg_folder.empty()
                                ? ""
                                : fs::relative(svg_folder, fs::absolute(output).parent_path())));
  } else if (svg_folder.empty()) {
    print(command.wants_json() ? indented_json({{"markdown", document.markdown("")}})
                               : document.markdown(""));
    return Exit::done;
  }
  if (written.empty()) {
    throw InputError("there is nothing to plot: no two points differ along just one axis");
  }
  report_written(written, command);
  return Exit::done;
}

} // namespace residency
