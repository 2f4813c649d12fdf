#include "measure/selftest.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/text/selftest_output.hpp"
#include "util/files.hpp"

namespace residency::cli {

Exit run_selftest(Command &command) {
  DeviceChoice choice;
  choice.declare(command);
  command.parse();

  const auto device = choice.open();
  const Result setup{.origin = device->info().origin,
                     .device = device->info().identity,
                     .software = device->info().software};
  if (!command.wants_json()) {
    print(report::setup_text(
        setup)); // First, so that a bug report has it even if the device then fails.
  }
  const std::vector<Check> checks = measure::selftest(*device, choice.settings);
  print(command.wants_json() ? report::selftest_json(setup, checks) : report::checks_text(checks));
  return none_failed(checks) ? Exit::done : Exit::check_failed;
}

} // namespace residency::cli
