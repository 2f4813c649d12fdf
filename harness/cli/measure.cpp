#include "benchmarks/suites.hpp"
#include "cli/measure_plan.hpp"
#include "cli/progress.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "measure/sweep.hpp"
#include "report/measurement_text.hpp"
#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency {
namespace {

namespace fs = std::filesystem;

void list_suites(bool as_json) {
  Table table{{"<suite", "<points"}};
  std::vector<std::string> entries;
  for (const Suite &suite : all_suites()) {
    table.add({std::string{suite.name}, std::string{suite.description}});
    entries.push_back(
        text(R"({{"name": "{}", "description": "{}"}})", suite.name, suite.description));
  }
  print(as_json ? text("{{\"suites\": [\n  {}\n]}}\n", joined(entries, ",\n  ")) : table.plain());
}

std::string with_tag(const fs::path &path, std::string_view tag) {
  return fs::path{path}.replace_filename(
      text("{}{}{}", path.stem().string(), tag, path.extension().string()));
}

/// An unfinished result never replaces another file.
std::string path_for_unfinished(const std::string &output) {
  std::string path = output;
  for (int number = 1; fs::is_regular_file(path) && !fs::is_empty(path); ++number) {
    path = with_tag(output, number == 1 ? ".partial" : text(".partial{}", number));
  }
  return path;
}

void require_room_for_records(const Result &result) {
  const long long waves = static_cast<long long>(result.pending.size()) * result.device.cus *
                          result.device.advertised.waves_per_cu;
  if (result.settings.keep_records && waves > max_raw_waves) {
    throw InputError(
        text("--raw could keep {} records here, and the limit is {}. Measure fewer points", waves,
             max_raw_waves));
  }
}

struct Job {
  DeviceChoice device;
  MeasurePlan plan;
  std::string output;
  std::optional<Result> resumed;
  bool replaces_resumed = false;
};

/// Gives what was measured to `show`, and saves it, however the sweep ends.
Exit run_job(const Job &job, const std::function<void(const Result &)> &show) {
  if (!job.output.empty()) {
    require_writable(job.output);
    require_not_an_input(job.output,
                         {simulated_name(job.device.id).value_or(""), job.plan.like_file()});
  }
  const auto device = job.device.open();
  std::vector<Request> requests;
  if (!job.resumed) {
    requests = job.plan.requests_for(device->info());
  }
  Progress progress;
  Measurer measurer{*device, job.device.settings};
  Result result = job.resumed ? *job.resumed
                              : begin_result(measurer, std::move(requests), job.plan.suite_name());
  require_same_setup(result, measurer);
  require_room_for_records(result);

  Exit status = Exit::done;
  const auto report = [&](const std::exception &error, Exit as) {
    progress.clear();
    print_aside(text("residency: {}\n", error.what()));
    status = std::max(status, as);
  };
  try {
    run_sweep(measurer, result, std::bind_front(&Progress::update, &progress));
    status = result.pending.empty() ? Exit::done : Exit::interrupted;
  } catch (const DeviceError &error) {
    report(error, Exit::device_failed);
  }
  progress.clear();
  const auto was_prevented = [](const Point &point) {
    return point.status == Status::timeout || point.status == Status::disturbed;
  };
  if (std::ranges::none_of(result.points, &Point::is_sound) &&
      std::ranges::any_of(result.points, was_prevented)) {
    report(
        DeviceError{
            "no point could be counted. Stop other work on the GPU, and run `residency selftest`"},
        Exit::device_failed);
  }

  std::string note;
  if (!result.pending.empty()) {
    note = text("Stopped with {} left.", counted(std::ssize(result.pending), "point"));
  }
  if (!job.output.empty()) {
    const bool may_replace = result.pending.empty() || job.replaces_resumed;
    const std::string path = may_replace ? job.output : path_for_unfinished(job.output);
    try {
      write_atomically(path, result_text(result));
      note += result.pending.empty() ? text("Wrote {}", path)
                                     : text(" To finish: residency measure --resume {}", path);
    } catch (const InputError &error) {
      report(error, Exit::bad_input);
    }
  }
  show(result);
  print_aside(note.empty() ? "" : note + '\n');
  return status;
}

void set_up_resume(Job &job, const std::string &path) {
  const std::string &input = path.empty() ? job.output : path;
  if (input.empty()) {
    throw InputError("--resume needs the file to finish");
  }
  const Result &result = job.resumed.emplace(read_result(input));
  if (result.origin == Origin::imported) {
    throw InputError(text("{} was imported, so there is nothing to resume", input));
  }
  job.device.id = job.device.id.empty() ? result.device.id : job.device.id;
  job.device.settings = result.settings;
  job.output = job.output.empty() ? input : job.output;
  job.replaces_resumed = job.output == input;
}

/// One GPU that fails does not keep the others from being measured.
Exit run_on_all(const Job &job, const std::function<void(const Result &)> &show) {
  Exit status = Exit::done;
  for (const std::string &id : gpu_ids()) {
    Job one = job;
    one.device.id = id;
    if (fs::is_directory(job.output)) {
      one.output = fs::path{job.output} / (folded(id) + ".json");
    } else if (!job.output.empty()) {
      one.output = with_tag(job.output, "-" + folded(id));
    }
    try {
      status = std::max(status, run_job(one, show));
    } catch (const DeviceError &error) {
      print_aside(text("residency: {}: {}\n", id, error.what()));
      status = Exit::device_failed;
    }
    if (status == Exit::interrupted) {
      break;
    }
  }
  return status;
}

} // namespace

Exit run_measure(Command &command) {
  Job job;
  Settings &settings = job.device.settings;
  ArchitectureChoice architecture;
  std::optional<std::string> resume;
  bool list = false;
  job.device.declare(command, ", or all");
  job.plan.declare(command);
  command.word("-o,--output", "FILE", job.output, "Write the result file");
  command.flag("--list", list, "List the suites");
  command.number("--repeat", settings.repeats, 1, Settings::max_repeats,
                 "Measure each point this many times");
  command.number("--grid", settings.grid, 1, Settings::max_grid,
                 "Blocks per stream (default: more than fit; 4096 for the counter)");
  command.number("--sleep", settings.counter_sleeps, 0, Settings::max_sleeps,
                 "How many times a counter wave sleeps 8128 clocks (default: 10000)");
  command.flag("--raw", settings.keep_records, "Keep every wave's record in the result");
  command.optional_word("--resume", "[FILE]", resume,
                        "Finish an interrupted result (default: that of -o)");
  architecture.declare(command);
  // A resumed sweep keeps the points and settings that it was begun with.
  command.exclude("--resume", {"--suite", "--probe", "--block", "--streams", "--vgprs", "--agprs",
                               "--sgprs", "--lds", "--wave-size", "--cu-mode", "--like", "--repeat",
                               "--grid", "--sleep", "--raw", "--cu-mask", "--window"});
  command.parse();
  if (list) {
    list_suites(command.wants_json());
    return Exit::done;
  }
  job.plan.check();
  if (resume) {
    set_up_resume(job, *resume);
  }

  const auto constants =
      architecture.path.empty() ? job.device.simulated_constants() : architecture.read();
  const bool on_all = lower_case(job.device.id) == "all";
  std::vector<std::string> json_results;
  const auto show = [&](const Result &result) {
    if (!command.wants_json()) {
      print(text("{}{}{}", on_all ? result.device.id + ": " : "",
                 measurement_text(result, Judge{result.device, result.settings, constants}),
                 on_all ? "\n" : ""));
    } else if (on_all) {
      json_results.push_back(result_text(result));
    } else {
      print(result_text(result));
    }
  };
  if (on_all && resume) {
    throw InputError("--resume finishes one file, so it cannot be used with --device all");
  }
  const Exit status = on_all ? run_on_all(job, show) : run_job(job, show);
  if (on_all && command.wants_json()) {
    print(text("[\n{}]\n", joined(json_results, ",\n")));
  }
  return status;
}

} // namespace residency
