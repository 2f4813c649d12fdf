#include "cli/axis_options.hpp"
#include "cli/beside_choice.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "hardware/catalogue.hpp"
#include "report/text/listings.hpp"
#include "report/text/predict_list.hpp"
#include "report/text/predict_output.hpp"
#include "report/web/calculator_page.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/output.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

namespace residency::cli {
namespace {

struct Options {
  analysis::PredictQuestion question;
  KernelChoice kernels;
  BesideChoice beside;
  Request modes; ///< Holds the value of each mode axis.
  ArchitectureChoice architecture;
  std::string target;
  std::string calculator = "model";
  std::string page;
  bool has_block_range = false;
  bool as_csv = false;
  bool list = false;
};

/// MIN:MAX with no step is a range to choose from, and anything else is a list.
void read_block(const std::string &typed, Options &options) {
  const auto ends = split(typed, ':');
  options.has_block_range = ends.size() == 2 && typed.find(',') == std::string::npos;
  if (!options.has_block_range) {
    options.kernels.sweep[block_axis] = measure::parse_axis("--block", typed, 1, max_block_threads);
    return;
  }
  analysis::PredictQuestion &question = options.question;
  question.least_block = measure::parse_size("--block", ends.front(), 1, max_block_threads);
  question.most_block =
      measure::parse_size("--block", ends.back(), question.least_block, max_block_threads);
  options.kernels.sweep[block_axis] = {0};
}

void declare_kernels(Command &command, Options &options) {
  command.parsed(
      "--block", "AXIS",
      "Threads per block, or MIN:MAX to choose among (default: recommend sizes). Every axis "
      "also takes a list or a stepped range, like 64,128 or 0:64K:1K",
      [&](const std::string & /*option*/, const std::string &typed) {
        read_block(typed, options);
      });
  for (const Axis &axis : all_axes) {
    if (axis.kind == AxisKind::mode) {
      declare_value(command, axis, options.modes);
    } else if (&axis != block_axis) {
      declare_values(command, axis, options.kernels.sweep);
    }
  }
  options.kernels.declare_like(command, "Take the resources of a kernel in this binary");
  options.beside.declare(command);
  command.number("--grid", options.question.first_grid, 1, Settings::max_grid,
                 "With --beside, the blocks of the first kernel (default: as many as fit)");
}

void declare(Command &command, Options &options) {
  analysis::PredictQuestion &question = options.question;
  command.word("--target", "NAME", options.target, "A target (gfx90a, sm_90) or a device (mi210)");
  options.architecture.declare(command);
  declare_kernels(command, options);
  command.word("--calculator", "NAME", options.calculator, "Whose rule to apply (default: model)");
  command.fraction("--waves-per-simd", question.wanted_waves_per_simd,
                   "Give the budget for this occupancy");
  command.number("--blocks-per-cu", question.wanted_blocks_per_cu, 1, 1024,
                 "Give the budget for this many blocks");
  command.flag("--limits", question.wants_limits, "Print the budget for every occupancy");
  command.flag("--csv", options.as_csv, "Print a row for each answer");
  command.word("-o,--output", "FILE.html", options.page, "Write the calculator as a web page");
  command.flag("--list", options.list, "List the targets, devices and calculators");

  command.exclude("--target", {"--architecture"});
  command.exclude("--csv", {"--json", "--limits"});
  // A budget is the most of these that a kernel can have, beside its AGPRs.
  std::vector<std::string> budgeted = options_of({AxisKind::pressure});
  std::erase(budgeted, option_of(*agprs_axis));
  budgeted.insert(budgeted.end(), {"--like", "--beside"});
  command.exclude("--waves-per-simd", {"--blocks-per-cu"});
  command.exclude("--waves-per-simd", budgeted);
  command.exclude("--blocks-per-cu", budgeted);
  command.exclude("--output", {"--calculator", "--waves-per-simd", "--blocks-per-cu", "--limits",
                               "--beside", "--like", "--csv"});
  command.exclude("--output", {option_of(*scratch_axis)});
}

std::vector<Request> requests_of(const Options &options, const Architecture &record) {
  if (options.question.first_grid && !options.beside.is_given()) {
    throw InputError("--grid is that of the first of two kernels, so it needs --beside");
  }
  if (options.beside.is_given() && options.has_block_range) {
    throw InputError(
        "--beside needs the first kernel's block size, and not a range to choose from");
  }
  Request base = options.modes;
  base.kernel.block = options.beside.is_given() ? default_block_threads : 0;
  return options.beside.added_to(
      options.kernels.requests_for(record.target, base, KernelUse::prediction), record.target,
      record.wave_size, KernelUse::prediction);
}

void write_page(const Options &options, const std::optional<Chip> &chip, const Command &command) {
  const std::string &page = options.page;
  if (!lower_case(page).ends_with(".html") && !is_stream(page)) {
    throw InputError("-o writes the calculator page, so its name ends in .html. To save an "
                     "answer, redirect the output");
  }
  const std::vector<Request> requests =
      requests_of(options, chip ? chip->architecture : Architecture{});
  if (requests.size() > 1) {
    throw InputError("the calculator page opens with one kernel, so -o takes no list of values");
  }
  OutputPlan{{options.architecture.path}}.add_named(page);
  report::CalculatorStart start{chip, requests.front()};
  if (options.has_block_range) {
    start.block_range = {options.question.least_block, options.question.most_block};
  }
  write_output(page, calculator_page(report::PageWriter::predict, start));
  report_written({page}, command);
}

std::string answers_text(const Options &options, bool as_json) {
  const std::vector<Request> requests = requests_of(options, options.question.chip.architecture);
  if (options.as_csv) {
    return predictions_list(options.question, requests, report::ListForm::csv);
  }
  if (requests.size() == 1) {
    const analysis::PredictQuestion question = about(options.question, requests.front());
    const analysis::PredictAnswer answer = answer_to(question);
    return as_json ? indented_json(report::predict_json(question, answer))
                   : report::predict_text(question, answer);
  }
  if (options.question.wants_limits && !as_json) {
    throw InputError("--limits prints a table for one kernel. With several, add --json");
  }
  return predictions_list(options.question, requests,
                          as_json ? report::ListForm::json : report::ListForm::table);
}

} // namespace

Exit run_predict(Command &command) {
  Options options;
  declare(command, options);
  command.parse();
  if (options.list) {
    print(report::names_listing(command.wants_json()));
    return Exit::done;
  }
  options.kernels.check();
  const std::optional<Chip> chip =
      options.target.empty() ? options.architecture.read() : chip_named(options.target);
  if (!options.page.empty()) {
    write_page(options, chip, command);
    return Exit::done;
  }
  if (!chip) {
    throw InputError(
        "say which GPU, with --target or --architecture. See `residency predict --help`");
  }
  if (lower_case(options.calculator) == "runtime") {
    throw InputError("the runtime's answer is stored when a point is measured: use `residency "
                     "measure` or `residency validate`");
  }
  options.question.chip = *chip;
  options.question.calculator = &calculators::calculator_named(options.calculator);
  print(answers_text(options, command.wants_json()));
  return Exit::done;
}

} // namespace residency::cli
