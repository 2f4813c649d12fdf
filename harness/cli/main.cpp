#include "cli/subcommands.hpp"
#include "report/table.hpp"
#include "util/files.hpp"
#include "util/find_named.hpp"

#include <array>

namespace residency {
namespace {

struct Subcommand {
  std::string_view name;
  Exit (*run)(Command &);
  const char *summary;
  const char *examples;
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"devices", run_devices, "List the GPUs, or say why there is none", "  residency devices"},
    {"measure", run_measure, "Count the waves and blocks resident on each CU",
     "  residency measure\n"
     "  residency measure --suite full -o result.json\n"
     "  residency measure --device sim:mi210 --block 64,256 --lds 0:64K:8K"},
});

std::string usage() {
  Table table{{"<Subcommands:", "<"}};
  for (const Subcommand &subcommand : subcommands) {
    table.add({text("  {}", subcommand.name), subcommand.summary});
  }
  return text("Measures how many waves and blocks a GPU really holds on each compute unit.\n"
              "Usage: residency SUBCOMMAND [OPTIONS]\n\n{}\nExamples:\n"
              "  residency measure\n  residency predict --help\n",
              table.plain());
}

Exit dispatch(std::span<char *> arguments) {
  if (arguments.empty()) {
    print_aside(usage());
    return Exit::bad_input;
  }
  const std::string_view first = arguments.front();
  if (first == "--help" || first == "-h" || first == "help") {
    print(usage());
    return Exit::done;
  }
  if (first == "--version") {
    print("residency " RESIDENCY_VERSION "\n");
    return Exit::done;
  }
  const auto &subcommand = find_named<Subcommand>(
      subcommands, first == "characterize" ? "characterise" : first, "subcommand");
  Command command{text("residency {}", subcommand.name), subcommand.summary, subcommand.examples,
                  arguments.subspan(1)};
  return subcommand.run(command);
}

} // namespace
} // namespace residency

int main(int count, char **arguments) {
  return residency::run_program(
      "residency", [&] { return residency::dispatch({arguments + 1, arguments + count}); });
}
