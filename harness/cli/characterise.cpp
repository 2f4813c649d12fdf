#include "analysis/characterise/explorer.hpp"
#include "cli/progress.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "measure/sweep.hpp"
#include "report/characterisation_output.hpp"
#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency {
namespace {

/// Nothing if it was interrupted. The search cannot be resumed, and takes a second to run again.
std::optional<Result> measure_device(const DeviceChoice &choice) {
  const auto device = choice.open();
  if (device->info().vgprs.most == 0) {
    throw InputError(
        text("{} has no registers or LDS to characterise", device->info().identity.id));
  }
  Progress progress;
  Measurer measurer{*device, choice.settings};
  Result result = begin_result(measurer, {}, "characterise");
  bool went_on = true;
  try {
    explore(measurer, result, [&](std::size_t done, std::size_t most) {
      return went_on = progress.update(done, most);
    });
  } catch (const InputError &error) {
    throw DeviceError(text("{}. The GPU may be busy; run `residency selftest`", error.what()));
  }
  progress.clear();
  return went_on ? std::optional{result} : std::nullopt;
}

} // namespace

Exit run_characterise(Command &command) {
  DeviceChoice choice;
  std::string output;
  std::string measurements;
  std::string saved;
  choice.declare(command);
  command.word("-o,--output", "FILE", output, "Write the architecture file");
  command.word("--result", "FILE", measurements,
               "Write the measurements (default: beside -o, as NAME.result.json)");
  command.word("--from", "RESULT", saved, "Fit a saved result, with no device");
  command.exclude("--from", {"--device", "--result", "--cu-mask", "--window", "--timeout"});
  command.parse();

  if (saved.empty() && measurements.empty() && !output.empty() &&
      !std::filesystem::is_other(output)) {
    measurements = std::filesystem::path{output}.replace_extension(".result.json");
  }
  if (!output.empty() && output == measurements) {
    throw InputError("-o and --result name the same file");
  }
  for (const std::string &path : {output, measurements}) {
    if (!path.empty()) {
      require_writable(path);
      require_not_an_input(path, {saved, simulated_name(choice.id).value_or("")});
    }
  }
  const std::optional<Result> result = saved.empty() ? measure_device(choice) : read_result(saved);
  if (!result) {
    return Exit::interrupted;
  }
  if (!measurements.empty()) {
    write_atomically(measurements, result_text(*result));
    print_aside(text("Wrote {}\n", measurements));
  }
  const Fit fit = fit_result(*result);
  const bool is_fitted = fit.unexplained.empty();
  if (!output.empty() && is_fitted) {
    write_atomically(output, characterisation_json(*result, fit));
    print_aside(text("Wrote {}\n", output));
  } else if (!output.empty()) {
    print_aside(text("{} was not written, because no constants fit.\n", output));
  }
  print(command.wants_json() ? characterisation_json(*result, fit)
                             : characterisation_text(*result, fit));
  return is_fitted ? Exit::done : Exit::check_failed;
}

} // namespace residency
