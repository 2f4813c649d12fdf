#include "cli/axis_options.hpp"
#include "cli/measure_plan.hpp"
#include "cli/progress.hpp"
#include "cli/run_ending.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "measure/run.hpp"
#include "measure/saving.hpp"
#include "measure/suites.hpp"
#include "report/text/listings.hpp"
#include "report/text/measurement_text.hpp"
#include "report/text/places_output.hpp"
#include "report/text/results_csv.hpp"
#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

namespace residency::cli {
namespace {

void list_suites(bool as_json) {
  std::vector<report::ListedSuite> suites;
  for (const measure::Suite &suite : measure::all_suites()) {
    suites.push_back({suite.name, suite.description});
  }
  print(suites_listing(suites, as_json));
}

struct Options {
  DeviceChoice device;
  MeasurePlan plan;
  ArchitectureChoice architecture;
  std::string output;
  std::string resumed_path;
  bool as_json = false;
  bool as_csv = false;

  /// What is being resumed is not among these, since finishing it replaces it.
  [[nodiscard]] std::vector<std::string> inputs() const {
    return {device.simulation_file(), plan.like_file(), plan.second_like_file(), architecture.path};
  }
};

measure::Run measure_device(const Options &options, std::optional<Result> unfinished = {}) {
  const auto device = options.device.open();
  std::vector<Request> requests;
  if (!unfinished) {
    requests = options.plan.requests_for(device->info());
  }
  Progress progress;
  measure::Measurer measurer{*device, options.device.settings};
  Result result = unfinished
                      ? resume_result(measurer, *std::move(unfinished))
                      : begin_result(measurer, std::move(requests), options.plan.suite_name());
  return run_sweep(measurer, std::move(result), std::bind_front(&Progress::update, &progress));
}

/// Takes the device and the settings from the result.
Result read_unfinished(Options &options) {
  if (options.resumed_path.empty()) {
    throw InputError("--resume needs the file to finish");
  }
  Result result = read_result(options.resumed_path);
  if (result.origin == Origin::imported) {
    throw InputError(text("{} was imported, so there is nothing to resume", options.resumed_path));
  }
  if (options.device.id.empty()) {
    options.device.id = result.device.id;
  }
  if (options.output.empty()) {
    options.output = options.resumed_path;
  }
  options.device.settings = result.settings;
  return result;
}

void print_csv(const std::vector<const Result *> &results, const Options &options,
               const std::optional<Chip> &constants) {
  if (options.device.settings.keep_records) {
    report::write_waves_csv(results, print);
  } else {
    print(report::results_csv(results, constants));
  }
}

Exit measure_one(const Options &options, std::optional<Result> unfinished) {
  OutputPlan{options.inputs()}.add_named(options.output);
  const std::optional<Chip> constants = options.architecture.path.empty()
                                            ? options.device.simulated_constants()
                                            : options.architecture.read();
  const measure::Run run = measure_device(options, std::move(unfinished));
  const Exit status = save_and_report(run, options.output, options.resumed_path);
  if (run.ending == measure::Ending::out_of_memory || is_standard_output(options.output)) {
    return status;
  }
  if (options.as_json) {
    save_result("-", run.result);
  } else if (options.as_csv) {
    print_csv({&run.result}, options, constants);
  } else {
    print(report::measurement_text(run.result, analysis::Judge{run.result, constants}));
  }
  return status;
}

/// One GPU that fails does not keep the others from being measured.
Exit measure_all(Options options) {
  const std::vector<std::string> ids = device::gpu_ids();
  std::map<std::string, std::string> path_by_id =
      measure::files_for_gpus(options.output, options.inputs(), ids);
  const std::optional<Chip> constants = options.architecture.read();
  const bool prints_json = options.as_json || is_standard_output(options.output);

  Exit status = Exit::done;
  std::vector<Result> results;
  for (auto id = ids.begin(); id != ids.end() && status != Exit::interrupted; ++id) {
    options.device.id = *id;
    try {
      measure::Run run = measure_device(options);
      status = std::max(status, save_and_report(run, path_by_id[*id]));
      const Result &result = results.emplace_back(std::move(run.result));
      if (!prints_json && !options.as_csv) {
        const analysis::Judge judge{result, constants};
        print(text("{}: {}\n", *id, report::measurement_text(result, judge)));
      }
    } catch (const DeviceError &error) {
      print_aside(text("residency: {}: {}\n", *id, error.what()));
      status = Exit::device_failed;
    }
  }
  if (is_stream(options.output) && !is_standard_output(options.output)) {
    save_results(options.output, results);
  }
  if (prints_json) {
    save_results("-", results);
  } else if (options.as_csv) {
    std::vector<const Result *> measured;
    std::ranges::transform(results, std::back_inserter(measured),
                           [](const Result &each) { return &each; });
    print_csv(measured, options, constants);
  }
  return status;
}

} // namespace

Exit run_measure(Command &command) {
  Options options;
  Settings &settings = options.device.settings;
  std::optional<std::string> resume;
  bool list = false;
  options.device.declare(command, ", or all");
  options.plan.declare(command);
  command.word("-o,--output", "FILE", options.output,
               "Write the result file; - is standard output");
  command.flag("--list", list, "List the suites");
  command.number("--repeat", settings.repeats, 1, Settings::max_repeats,
                 "Measure each point this many times");
  command.number("--grid", settings.grid, 1, Settings::max_grid,
                 "Blocks per stream (default: more than fit; 4096 for the counter). With --beside, "
                 "those of the first kernel (default: as many as fit)");
  command.number("--sleep", settings.counter_sleeps, 0, Settings::max_sleeps,
                 "How many times a counter wave sleeps 8128 clocks (default: 10000)");
  command.flag("--raw", settings.keep_records, "Keep every wave's record and place");
  command.flag("--csv", options.as_csv, "Print a row for each point; with --raw, for each wave");
  command.exclude("--csv", {"--json"});
  command.optional_word("--resume", "[FILE]", resume,
                        "Finish an interrupted result (default: that of -o)");
  options.architecture.declare(command);
  // A resumed sweep keeps the points and settings that it was begun with.
  command.exclude("--resume", options_of({AxisKind::launch, AxisKind::pressure, AxisKind::setting,
                                          AxisKind::mode}));
  command.exclude("--resume", {"--suite", "--probe", "--like", "--beside", "--repeat", "--grid",
                               "--sleep", "--raw", "--cu-mask", "--window"});

  command.parse();
  if (list) {
    list_suites(command.wants_json());
    return Exit::done;
  }
  options.plan.check();
  if (lower_case(options.output).ends_with(".csv") ||
      (options.as_csv && is_standard_output(options.output))) {
    throw InputError(
        "-o writes the result, which is JSON. For CSV, give --csv and redirect the output");
  }
  options.as_json = command.wants_json();
  if (lower_case(options.device.id) == "all") {
    if (resume) {
      throw InputError("--resume finishes one file, so it cannot be used with --device all");
    }
    return measure_all(options);
  }
  std::optional<Result> unfinished;
  if (resume) {
    options.resumed_path = resume->empty() ? options.output : *resume;
    unfinished = read_unfinished(options);
  }
  return measure_one(options, std::move(unfinished));
}

} // namespace residency::cli
