#include "analysis/profile/profile_explanation.hpp"
#include "binary/scan.hpp"
#include "cli/progress.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "hardware/catalogue.hpp"
#include "report/text/profile_data.hpp"
#include "report/text/profile_output.hpp"
#include "report/web/profile_page.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/output.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

namespace residency::cli {
namespace {

constexpr std::size_t most_rows_unasked = 20;

void require_safe_page(const std::string &page, const std::vector<imports::Run> &runs,
                       std::vector<std::string> inputs) {
  const std::string name = lower_case(page);
  if (!name.ends_with(".html") && !name.ends_with(".htm") && !is_stream(page)) {
    throw InputError(
        "-o writes a page, so its name must end in .html. For data, redirect the output "
        "of --csv or --json");
  }
  for (const imports::Run &run : runs) {
    for (const imports::ProfileFile &file : run) {
      // A folder may hold the page from last time.
      if (file.is_named || !lower_case(file.path).ends_with(".html")) {
        inputs.push_back(file.path);
      }
    }
  }
  OutputPlan{std::move(inputs)}.add_named(page);
}

imports::Profile read_with_progress(const std::vector<imports::Run> &runs,
                                    const std::optional<Chip> &target) {
  ProgressBar bar{"MiB"};
  return imports::read_profile(runs, target, [&](std::uint64_t bytes, std::uint64_t total_bytes) {
    bar.update(bytes / mebibyte, total_bytes / mebibyte);
  });
}

} // namespace

Exit run_profile(Command &command) {
  std::vector<std::string> paths;
  std::vector<std::string> binary_paths;
  std::string target_name;
  std::string name_pattern;
  std::string page;
  bool as_csv = false;
  bool list_all = false;
  command.words("profiles", "PATH", paths,
                "Output of rocprof, rocprofiler-compute or PyTorch's profiler, or folders of it");
  command.word("--target", "NAME", target_name, "The device or target (default: from the profile)");
  command.words(
      "--binaries", "PATH", binary_paths,
      "The kernels' code objects, programs or libraries, or a Triton cache. May be repeated");
  command.word("--kernel", "REGEX", name_pattern, "Only kernels whose name or symbol has a match");
  command.flag("--csv", as_csv, "Print every row as CSV");
  command.flag("--all", list_all, "List every row, however many");
  command.word("-o,--output", "PAGE.html", page, "Write a page that works offline");
  command.require("profiles");
  command.exclude("--csv", {"--json"});
  command.parse();

  const std::optional<Chip> target =
      target_name.empty() ? std::nullopt : std::optional{chip_named(target_name)};
  const std::vector<imports::Run> runs = imports::runs_in(paths);
  const bool prints_data = as_csv || command.wants_json();
  if (!page.empty()) {
    require_safe_page(page, runs, binary_paths);
    if (prints_data && is_standard_output(page)) {
      throw InputError("the page and the data cannot both go to standard output");
    }
  }

  const imports::Profile profile = read_with_progress(runs, target);
  const std::optional<binary::Scan> binaries =
      binary_paths.empty() ? std::nullopt : std::optional{binary::scan_binaries(binary_paths)};
  const auto explanation = analysis::explain_profile(profile, binaries, name_pattern);

  if (!page.empty()) {
    write_output(page, report::profile_page(explanation));
  }
  if (command.wants_json()) {
    report::print_profile_json(explanation);
  } else if (as_csv) {
    report::print_profile_csv(explanation);
  } else if (page.empty()) {
    print(report::profile_text(explanation,
                               list_all ? explanation.findings.size() : most_rows_unasked));
  } else {
    report_written({page}, command);
  }

  // Paths go only here, since they may name hosts and users.
  for (const auto &[path, predicate] : profile.warnings) {
    print_aside(text("residency: {} {}\n", printable(path), predicate));
  }
  if (!binaries || binaries->problems.empty()) {
    return Exit::done;
  }
  for (const std::string &problem : binaries->problems) {
    print_aside(text("residency: {}\n", problem));
  }
  return Exit::bad_input;
}

} // namespace residency::cli
