#include "analysis/selftest.hpp"

#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/measurement_text.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

namespace residency {

Exit run_selftest(Command &command) {
  DeviceChoice choice;
  choice.declare(command);
  command.parse();

  const auto device = choice.open();
  const Result setup{.origin = device->info().origin,
                     .device = device->info().identity,
                     .software = device->info().software};
  const auto provenance = provenance_of(setup);
  if (!command.wants_json()) {
    // Printed first, so that a bug report has it even if the device then fails.
    print(headline(setup) + '\n');
    for (const auto &[name, value] : provenance) {
      print(text("  {}: {}\n", name, value));
    }
  }
  const std::vector<Check> checks = selftest(*device, choice.settings);
  const bool passed = std::ranges::count(checks, Outcome::failed, &Check::outcome) == 0;

  Table table{{"<outcome", "<check", "<detail"}};
  Json json{{"passed", passed}};
  for (const auto &[name, value] : provenance) {
    json["setup"][name] = value;
  }
  for (const Check &check : checks) {
    table.add({std::string{name_of(check.outcome)}, check.name, check.detail});
    json["checks"].push_back(
        {{"name", check.name}, {"outcome", name_of(check.outcome)}, {"detail", check.detail}});
  }
  print(command.wants_json()
            ? indented_json(json)
            : text("\n{}\n{}\n", table.plain(),
                   passed ? "All checks pass."
                          : "Some checks FAILED. Please report all of this output."));
  return passed ? Exit::done : Exit::check_failed;
}

} // namespace residency
