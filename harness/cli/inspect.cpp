#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/text/inspection_output.hpp"
#include "report/text/table.hpp"
#include "util/files.hpp"

namespace residency::cli {
namespace {

constexpr std::size_t most_rows_unasked = 50;

Exit check_gate(const analysis::Inspection &inspection, double least_waves_per_simd) {
  const std::vector<analysis::Inspection::Entry> below =
      entries_below(inspection, least_waves_per_simd);
  if (below.empty()) {
    return Exit::done;
  }
  print_aside(text("\nBelow {} waves per SIMD: {}\n{}", decimal(least_waves_per_simd),
                   counted(std::ssize(below), "kernel"),
                   report::kernel_table(inspection, std::span{below}.first(std::min(
                                                        below.size(), most_rows_unasked)))));
  return Exit::check_failed;
}

} // namespace

Exit run_inspect(Command &command) {
  std::vector<std::string> paths;
  std::vector<std::string> baseline;
  analysis::InspectOptions options;
  ArchitectureChoice architecture;
  std::optional<double> least_waves_per_simd;
  bool as_csv = false;
  bool list_all = false;
  command.words("files", "FILE", paths,
                "Code objects, bundles, objects, programs, libraries or folders");
  command.word("--target", "NAME", options.target, "Only code that runs on this target or device");
  command.word("--kernel", "REGEX", options.name_pattern,
               "Only kernels whose name or symbol has a match");
  command.number("--block", options.block, 1, max_block_threads,
                 "Threads per block (default: each kernel's required or largest)");
  command.number("--lds", options.dynamic_lds_bytes, 0, max_lds_bytes,
                 "Bytes of dynamic LDS to add");
  architecture.declare(command);
  command.fraction("--min-occupancy", least_waves_per_simd,
                   "Exit with status 1 if a kernel has fewer waves per SIMD");
  command.words("--baseline", "OLD", baseline,
                "Show the kernels that lost or gained a step since this build");
  command.flag("--csv", as_csv, "Print every kernel as CSV");
  command.flag("--all", list_all, "List every kernel, however many");
  command.require("files");
  command.exclude("--csv", {"--json", "--baseline"});
  command.parse();

  options.constants = architecture.read();
  const analysis::Inspection inspection = inspect(paths, options);
  const analysis::Inspection before =
      baseline.empty() ? analysis::Inspection{} : inspect(baseline, options);
  const report::SinceBaseline since{&before, baseline.empty() ? analysis::BuildChanges{}
                                                              : compare_builds(before, inspection)};
  if (command.wants_json()) {
    print_inspection_json(inspection, baseline.empty() ? nullptr : &since);
  } else if (as_csv) {
    report::print_inspection_csv(inspection);
  } else if (!inspection.entries.empty() && !before.entries.empty()) {
    print(changes_text(inspection, since));
  } else if (!inspection.entries.empty()) {
    print(list_all || inspection.entries.size() <= most_rows_unasked
              ? report::kernel_table(inspection, inspection.entries)
              : report::inspection_summary(inspection));
  }

  Exit status = least_waves_per_simd ? check_gate(inspection, *least_waves_per_simd) : Exit::done;
  for (const analysis::Inspection *each : {&before, &inspection}) {
    for (const std::string &problem : each->scan.problems) {
      print_aside(text("residency: {}\n", problem));
      status = Exit::bad_input;
    }
  }
  return status;
}

} // namespace residency::cli
