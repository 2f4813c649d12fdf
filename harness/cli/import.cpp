#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "hardware/catalogue.hpp"
#include "import/counter_import.hpp"
#include "report/text/measurement_text.hpp"
#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency::cli {

Exit run_import(Command &command) {
  std::string input;
  std::string device;
  std::string credit;
  std::string output;
  command.word("file", "FILE", input, "The counter's text output");
  command.word("--device", "NAME", device,
               "The device or target that it ran on (default: the file's name)");
  command.word("--credit", "TEXT", credit, "Who measured it, and where it is published");
  command.word("-o,--output", "FILE", output, "Write the result file");
  command.require("file");
  command.parse();

  const std::string contents = read_text(input, 16 * mebibyte);
  OutputPlan{{input}}.add_named(output);
  const auto chip = device.empty() ? find_device(std::filesystem::path{input}.stem().string())
                                   : chip_named(device);
  if (!chip) {
    throw InputError("the counter's output does not name its GPU. Say which with --device, such as "
                     "--device mi100");
  }
  Result result = imports::import_counter_output(contents, printable(input), *chip);
  result.credit = printable(credit);
  if (!output.empty()) {
    save_result(output, result);
  }
  if (!is_standard_output(output)) {
    print(command.wants_json() ? result_text(result)
                               : report::measurement_text(result, analysis::Judge{result}));
  }

  return Exit::done;
}

} // namespace residency::cli
