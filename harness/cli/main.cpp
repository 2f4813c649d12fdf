#include "cli/subcommands.hpp"
#include "report/text/table.hpp"
#include "util/files.hpp"
#include "util/find_named.hpp"

#include <array>

namespace residency::cli {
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
    {"predict", run_predict, "Calculate occupancy, or the budget for a wanted occupancy",
     "  residency predict --target mi300x --block 256 --vgprs 100 --lds 16K\n"
     "  residency predict --target gfx1100 --block 256 --waves-per-simd 12\n"
     "  residency predict -o calculator.html"},
    {"inspect", run_inspect, "Give the occupancy of every kernel in AMD GPU binaries",
     "  residency inspect libkernels.so --target gfx90a --min-occupancy 4\n"
     "  residency inspect new/ --baseline old/"},
    {"profile", run_profile, "Explain a profile: what each launch could hold, and what it got",
     "  residency profile rocprof-output/\n"
     "  residency profile trace.json.gz --binaries ~/.triton/cache -o profile.html"},
    {"import", run_import, "Turn a thread trace, or the counter probe's output, into a result",
     "  residency import att-output/ -o trace.json\n"
     "  residency import waves.csv --device mi300x --block 256 --vgprs 100 --lds 16K\n"

     "  residency import MI100.txt --device mi100 -o mi100.json"},
    {"validate", run_validate, "Score calculators against results",
     "  residency validate result.json\n"
     "  residency validate result.json --template mine.csv\n"
     "  residency validate result.json --predictions mine.csv --strict"},
    {"characterise", run_characterise, "Infer a GPU's constants from measurements alone",
     "  residency characterise -o new-gpu.json\n"
     "  residency characterise --from new-gpu.result.json"},
    {"compare", run_compare, "Show what differs between results, and find outliers",
     "  residency compare before.json after.json\n"
     "  residency compare cluster-run/"},
    {"report", run_report, "Write plots and tables as HTML, SVG, Markdown or CSV",
     "  residency report result.json -o report.html --svg plots\n"
     "  residency report results/ -o site/"},
    {"publish", run_publish, "Check results and file them under results/",
     "  residency publish result.json --into results"},
    {"selftest", run_selftest, "Run checks whose answers are known on any GPU",
     "  residency selftest --device hip:0"},
});

std::string usage() {
  report::Table table{{"<Subcommands:", "<"}};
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
} // namespace residency::cli

int main(int count, char **arguments) {
  return residency::cli::run_program(
      "residency", [&] { return residency::cli::dispatch({arguments + 1, arguments + count}); });
}
