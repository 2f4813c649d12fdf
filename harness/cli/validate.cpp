#include "analysis/validation.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/text/validation_output.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace residency::cli {
namespace {

void write_template(const std::string &path, const std::string &csv, const Command &command) {
  if (path.empty()) {
    print(command.wants_json() ? indented_json({{"template", csv}}) : csv);
    return;
  }
  if (holds_something(path)) {
    throw InputError(
        text("{} exists, and may hold your predictions. Remove it or choose another name", path));
  }
  write_output(path, csv);
  report_written({path}, command);
}

analysis::Predictions predictions_in(const std::string &path,
                                     const std::vector<NamedResult> &results) {
  analysis::Predictions predictions =
      analysis::read_predictions(read_text(path, 128 * mebibyte), path, results);
  if (const std::vector<int> &rows = predictions.unmatched_rows; !rows.empty()) {
    print_aside(text("{}: {} about no point of the result, starting with row {}.\n", path,
                     rows.size() == 1 ? "1 row is" : text("{} rows are", rows.size()),
                     rows.front()));
  }
  return predictions;
}

Exit strict_status(const analysis::Validation &validation) {
  const analysis::Score *failed = validation.first_failure();
  if (failed == nullptr) {
    return Exit::done;
  }
  print_aside(failed->answered() == 0
                  ? text("{} answered no point, so nothing was checked.\n", failed->name)
                  : text("{} is wrong on {}.\n", failed->name,
                         counted(failed->count(analysis::Verdict::wrong), "point")));
  return Exit::check_failed;
}

} // namespace

Exit run_validate(Command &command) {
  std::vector<std::string> inputs;
  analysis::Lineup lineup;
  std::string predictions;
  std::optional<std::string> template_path;
  ArchitectureChoice architecture;
  bool strict = false;
  bool markdown = false;
  command.words("results", "RESULT", inputs, "Result files, or folders of them");
  command.words("--calculator", "NAME", lineup.calculators,
                "Score only this: " + joined(analysis::entrant_names()));
  command.word("--predictions", "FILE.csv", predictions, "Score your own predictions");
  command.optional_word("--template", "[FILE.csv]", template_path, "Write the CSV to fill in");
  architecture.declare(command);
  command.flag("--strict", strict,
               "Exit with status 1 on a wrong prediction (default: the model's)");
  command.flag("--markdown", markdown, "Print only the scoreboard, in Markdown");
  command.require("results");
  command.exclude("--template", {"--predictions", "--calculator", "--strict", "--markdown"});
  command.exclude("--markdown", {"--json"});
  command.parse();

  const std::optional<Chip> constants = architecture.read();
  const std::vector<NamedResult> results = each_file_once(read_results(inputs));
  if (template_path) {
    write_template(*template_path, analysis::predictions_template(results), command);
    return Exit::done;
  }
  if (!predictions.empty()) {
    lineup.predictions = predictions_in(predictions, results);
  }

  const analysis::Validation validation = validate(results, lineup, constants);
  for (const analysis::Validation::Section &section : validation.sections) {
    if (!section.judge.has_record()) {
      print_aside(text("The model has no record for {}. Give one with --architecture.\n",
                       section.named->result.device.target));
    }
  }
  if (command.wants_json()) {
    report::write_validation_json(validation, print);
  } else {
    print(markdown ? report::validation_markdown(validation) : report::validation_text(validation));
  }
  return strict ? strict_status(validation) : Exit::done;
}

} // namespace residency::cli
