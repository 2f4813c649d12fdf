#include "cli/subcommands.hpp"
#include "report/text/comparison_output.hpp"
#include "util/error.hpp"
#include "util/files.hpp"

namespace residency::cli {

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
  const std::vector<analysis::Group> groups = analysis::group_results(results);
  if (command.wants_json()) {
    report::write_comparison_json(groups, print);
  } else {
    print(report::comparison_text(groups));
  }
  return strict && groups.size() > 1 ? Exit::check_failed : Exit::done;
}

} // namespace residency::cli
