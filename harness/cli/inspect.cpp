#include "analysis/inspect/baseline.hpp"
#include "analysis/inspect/thresholds.hpp"
#include "binary/scan.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/text/inspection_data.hpp"
#include "report/text/inspection_output.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::cli {
namespace {

constexpr std::size_t most_rows_unasked = 50;

void print_failures(const std::string &heading, const analysis::Inspection &inspection,
                    std::span<const analysis::Inspection::Entry> entries) {
  if (!entries.empty()) {
    const auto shown = entries.first(std::min(entries.size(), most_rows_unasked));
    print_aside(text("\n{}: {}\n{}", heading, counted(std::ssize(entries), "kernel"),
                     report::kernel_table(inspection, shown)));
  }
}

bool meets_thresholds(const analysis::Inspection &inspection,
                      std::span<const analysis::ThresholdVerdict> verdicts) {
  bool is_met = true;
  for (const auto &[threshold, below, unknown] : verdicts) {
    const std::string least = decimal(threshold->least) +
                              (threshold->is_percentage ? "% of the slots" : " waves per SIMD");
    print_failures("Below " + least, inspection, below);
    print_failures(text("Not known to reach {}, without the size of their dynamic LDS", least),
                   inspection, unknown);
    is_met = is_met && below.empty() && unknown.empty();
  }
  return is_met;
}

bool has_no_regression(const analysis::BuildChanges &since) {
  const auto regressions =
      std::ranges::count_if(since.changes, &analysis::StepChange::is_regression);
  if (regressions > 0) {
    print_aside(text("--strict: {} lost a step, cannot launch or spilled more.\n",
                     counted(regressions, "kernel")));
  }
  if (since.upper_bounds > 0) {
    print_aside(
        text("--strict cannot see a change in the dynamic LDS of {}, whose size is not known.\n",
             counted(since.upper_bounds, "kernel")));
  }
  if (since.compared == 0) {
    print_aside("--strict: the baseline has none of these kernels for these targets, so nothing "
                "was compared.\n");
  }
  return regressions == 0 && since.compared > 0;
}

} // namespace

Exit run_inspect(Command &command) {
  std::vector<std::string> paths;
  std::vector<std::string> baseline;
  analysis::InspectOptions options;
  ArchitectureChoice architecture;
  std::vector<std::string> typed_thresholds;
  bool is_strict = false;
  bool as_csv = false;
  bool list_all = false;
  command.words("files", "FILE", paths,
                "Code objects, cubins, assembly, objects, programs, libraries or folders");
  command.word("--target", "NAME", options.target, "Only code that runs on this target or device");
  command.word("--kernel", "REGEX", options.name_pattern,
               "Only kernels whose name or symbol has a match");
  command.number(
      "--block", options.launch.block, 1, max_block_threads,
      "Threads per block (default: each kernel's required size, or the largest that fits)");
  command.number("--lds", options.launch.dynamic_lds_bytes, 0, max_lds_bytes,
                 "Bytes of dynamic LDS (default: from Triton's JSON beside the binary)");
  architecture.declare(command);
  command.words("--min-occupancy", "N", typed_thresholds,
                "Exit with status 1 below this: 4 waves per SIMD, 50% of the slots, or "
                "KERNEL@TARGET=N for some. May be repeated");
  command.words("--baseline", "OLD", baseline,
                "Show what changed since this build, or this saved --json");
  command.flag("--strict", is_strict,
               "Exit with status 1 if a kernel lost a step, cannot launch or spills more");
  command.flag("--csv", as_csv, "Print every kernel as CSV");
  command.flag("--all", list_all, "List every kernel, however many");
  command.require("files");
  command.exclude("--csv", {"--json", "--baseline"});
  command.parse();

  if (is_strict && baseline.empty()) {
    throw InputError("--strict compares with an earlier build, so it needs --baseline");
  }
  std::vector<analysis::Threshold> thresholds;
  std::ranges::transform(typed_thresholds, std::back_inserter(thresholds),
                         analysis::parse_threshold);
  options.constants = architecture.read();

  const analysis::Inspection inspection = inspect(binary::scan_binaries(paths), paths, options);
  const std::vector<analysis::ThresholdVerdict> verdicts = check_thresholds(inspection, thresholds);
  const analysis::Inspection before =
      baseline.empty() ? analysis::Inspection{}
                       : inspect(analysis::scan_baseline(baseline), baseline, options);
  const report::SinceBaseline since{&before, baseline.empty() ? analysis::BuildChanges{}
                                                              : compare_builds(before, inspection)};
  if (command.wants_json()) {
    write_inspection_json(inspection, baseline.empty() ? nullptr : &since, print);
  } else if (as_csv) {
    report::print_inspection_csv(inspection);
  } else if (!inspection.entries.empty() && !before.entries.empty()) {
    print(changes_text(inspection, since));
  } else if (!inspection.entries.empty()) {
    print(list_all || inspection.entries.size() <= most_rows_unasked
              ? report::kernel_table(inspection, inspection.entries)
              : report::inspection_summary(inspection));
  }

  const bool passes_thresholds = meets_thresholds(inspection, verdicts);
  const bool passes_baseline = !is_strict || has_no_regression(since.changes);
  Exit status = passes_thresholds && passes_baseline ? Exit::done : Exit::check_failed;
  for (const analysis::Inspection *each : {&before, &inspection}) {
    for (const std::string &problem : each->scan.problems) {
      print_aside(text("residency: {}\n", problem));
      status = Exit::bad_input;
    }
  }
  return status;
}

} // namespace residency::cli
