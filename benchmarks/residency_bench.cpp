// The suites as Google Benchmark benchmarks. The time is that of measuring a point; the occupancy
// is in the counters.

#include "analysis/judge.hpp"
#include "cli/shared_options.hpp"
#include "hardware/axes.hpp"
#include "measure/measurer.hpp"
#include "measure/suites.hpp"
#include "report/text/descriptions.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdio>

namespace residency {
namespace {

std::string benchmark_name(std::string_view suite, const Request &request) {
  std::string name{suite};
  for (const Axis &axis : all_axes) {
    if (axis.is_set_in(request)) {
      name += text("/{}:{}", axis.key, axis.of(request));
    }
  }
  if (request.grid != 0) {
    name += text("/grid:{}", request.grid);
  }
  if (request.beside) {
    name += "/beside:" + report::kernel_as_typed(*request.beside, Vendor::amd);
  }
  return name;
}

void run_point(benchmark::State &state, measure::Measurer &measurer, const analysis::Judge &judge,
               const Request &request) {
  Point point;
  while (state.KeepRunning()) {
    point = measurer.measure(request);
  }
  if (point.status() != Status::ok) {
    state.SkipWithError(text("{}: {}", name_of(point.status()), point.reason()).c_str());
    return;
  }
  const auto count = [&](const std::string &prefix, const Kernel &kernel, double blocks_per_cu) {
    // With repetitions, a zero would make a coefficient of variation of NaN, which is not JSON.
    if (blocks_per_cu > 0) {
      state.counters[prefix + "blocks_per_cu"] = blocks_per_cu;
      state.counters[prefix + "waves_per_cu"] =
          blocks_per_cu * waves_per_block(measurer.identity(), kernel);
    }
  };
  const Request &ran = point.request;
  const std::optional<Occupancy> model = judge.model_of(point);
  if (const BesideCount *beside = point.beside()) {
    const Request second = ran.second();
    count("", ran.kernel, 1.0 * point.blocks() / cus_in(measurer.identity(), ran.kernel.mode));
    count("beside_", second.kernel, judge.mean_blocks_per_cu(second, beside->waves));
    count("model_beside_", second.kernel, model ? model->blocks_per_cu : 0);
  } else {
    const long long model_waves = model ? judge.device_waves(ran, model->blocks_per_cu) : 0;
    count("", ran.kernel, judge.mean_blocks_per_cu(point));
    count("model_", ran.kernel, judge.mean_blocks_per_cu(ran, model_waves));
  }
  if (measurer.info().origin == Origin::simulated) {
    state.SetLabel("simulated");
  }
}

void describe_device(const device::DeviceInfo &info) {
  for (const auto &[key, value] : std::initializer_list<std::pair<const char *, std::string>>{
           {"device", info.identity.name},
           {"target", info.identity.target},
           {"origin", std::string{name_of(info.origin)}},
           {"unit", std::string{name_of(info.identity.unit)}},
           {"cus", std::to_string(info.identity.cus)},
           {"runtime", info.software.runtime},
           {"driver", info.software.driver},
           {"probe_hash", info.software.probe_hash}}) {
    benchmark::AddCustomContext(key, value);
  }
  // People share these files, and the library has no switch for the host's name.
  const_cast<benchmark::SystemInfo &>(benchmark::SystemInfo::Get()).name.clear();
}

cli::Exit run(std::vector<char *> arguments) {
  static std::string program = "residency-bench"; // In place of a path, which can name the user.
  arguments.front() = program.data();
  std::vector<char *> own;
  std::erase_if(arguments, [&](char *argument) {
    const bool is_own =
        argument != program.data() && !std::string_view{argument}.starts_with("--benchmark_");
    return is_own && own.emplace_back(argument) != nullptr;
  });

  cli::DeviceChoice choice;
  std::string suite_name = "quick";
  cli::Command command{program,
                       "Runs a suite under Google Benchmark, and takes its --benchmark_* flags",
                       "  residency-bench --suite vgprs --benchmark_out=vgprs.json", own};
  choice.declare(command);
  command.word("--suite", "NAME", suite_name, "The points to register (default: quick)");
  command.parse();
  std::string json_flag = "--benchmark_format=json";
  if (command.wants_json()) {
    arguments.push_back(json_flag.data());
  }
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) {
    return cli::Exit::bad_input;
  }

  const measure::Suite &suite = measure::suite_named(suite_name);
  const auto device = choice.open();
  const std::vector<Request> requests = requests_of(suite, device->info());
  measure::Measurer measurer{*device, choice.settings};
  measurer.prepare(requests);
  const analysis::Judge judge{measurer.identity(), choice.settings, choice.simulated_constants()};
  describe_device(device->info());
  for (const Request &request : requests) {
    // A count needs one run. Left alone, the library would repeat each for half a second.
    benchmark::RegisterBenchmark(
        benchmark_name(suite.name, request).c_str(),
        [&, request](benchmark::State &state) { run_point(state, measurer, judge, request); })
        ->Iterations(1)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return cli::Exit::done;
}

} // namespace
} // namespace residency

int main(int count, char **arguments) {
  return residency::cli::run_program(
      "residency-bench", [&] { return residency::run({arguments, arguments + count}); });
}
