#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "result/archive.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency::cli {

Exit run_publish(Command &command) {
  std::vector<std::string> inputs;
  std::string folder = "results";
  bool only_check = false;
  command.words("results", "RESULT", inputs,
                "Result files to add. With none, only the index is made afresh");
  command.word("--into", "DIR", folder, "The folder of published results (default: results)");
  command.flag("--check", only_check,
               "Write nothing. Exit with status 1 if the index is out of date");
  command.parse();

  const std::vector<NamedResult> results = read_results(inputs);
  if (only_check) {
    const bool is_current = check_publication(results, folder);
    const char *verdict =
        is_current ? "All checks pass.\n" : "The index is out of date. Run `residency publish`.\n";
    print(command.wants_json() ? indented_json({{"ok", is_current}}) : verdict);
    return is_current ? Exit::done : Exit::check_failed;
  }
  const Publication publication = publish(results, folder);
  for (const std::string &path : publication.already_there) {
    print_aside(text("{} already holds this result.\n", path));
  }
  report_written(publication.written, command);
  return Exit::done;
}

} // namespace residency::cli
