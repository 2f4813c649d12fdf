#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/report_files.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"

namespace residency::cli {

Exit run_report(Command &command) {
  std::vector<std::string> inputs;
  report::ReportPlaces places;
  ArchitectureChoice architecture;
  command.words("results", "RESULT", inputs, "Result files, or folders of them");
  command.word(
      "-o,--output", "FILE", places.output,
      "FILE.html, FILE.md, FILE.csv, or DIR/ for a site (default: Markdown on standard output)");
  command.word("--svg", "DIR", places.svg_folder, "Write each plot as a file");
  command.word("--waves", "FILE.csv", places.waves_csv,
               "Write the place of each wave that --raw kept");
  architecture.declare(command);
  command.require("results");
  command.parse();

  require_known_form(places);
  const std::optional<Chip> constants = architecture.read();
  const std::vector<NamedResult> results =
      without_own_copies(each_file_once(read_results(inputs)), places);
  if (places.output.empty() && places.svg_folder.empty() && places.waves_csv.empty()) {
    const std::string markdown = report::report_markdown(results, constants);
    print(command.wants_json() ? indented_json({{"markdown", markdown}}) : markdown);
  } else {
    report_written(write_report(results, constants, places, {architecture.path}), command);
  }
  return Exit::done;
}

} // namespace residency::cli
