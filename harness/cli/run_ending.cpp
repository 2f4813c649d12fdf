#include "cli/run_ending.hpp"

#include "measure/saving.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::cli {
namespace {

Exit report_ending(const measure::Run &run) {
  switch (run.ending) {
  case measure::Ending::interrupted:
    return Exit::interrupted;
  case measure::Ending::device_failed:
    print_aside(text("residency: {}\n", run.failure));
    return Exit::device_failed;
  case measure::Ending::out_of_memory:
    print_aside("residency: out of memory\n");
    return Exit::bad_input;
  case measure::Ending::finished:
    break;
  }
  return Exit::done;
}

} // namespace

Exit save_and_report(const measure::Run &run, const std::string &output,
                     const std::string &resumed_from) {
  const Exit status = report_ending(run);
  const std::vector<Request> &pending = run.result.pending;
  if (!pending.empty()) {
    print_aside(text("Stopped with {} left.\n", counted(std::ssize(pending), "point")));
  }
  if (output.empty()) {
    return status;
  }
  try {
    const std::string path = save_run(run, output, resumed_from);
    if (path != output) {
      const bool has_a_count = std::ranges::any_of(run.new_points(), &Point::is_sound);
      print_aside(text("{} is kept as it was, because this run {}.\n", output,
                       has_a_count ? "is not whole" : "counted nothing"));
    }
    if (!is_stream(path)) {
      print_aside(pending.empty() ? text("Wrote {}\n", path)
                                  : text("To finish: residency measure --resume {}\n", path));
    }
    return path == output ? status : std::max(status, Exit::bad_input);
  } catch (const InputError &error) {
    print_aside(text("residency: {}\n", error.what()));
    return std::max(status, Exit::bad_input);
  }
}

} // namespace residency::cli
