#include "cli/shared_options.hpp"

#include "device/cu_mask.hpp"
#include "device/sim/description.hpp"
#include "result/architecture_file.hpp"
#include "util/files.hpp"
#include "util/json_input.hpp"
#include "util/json_output.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace residency::cli {

void DeviceChoice::declare(Command &command, const std::string &more_devices) {
  command.word("--device", "D", id,
               "hip:N, cuda:N, cpu, sim:NAME or sim:FILE.json" + more_devices +
                   " (default: the first GPU)");
  command.word("--cu-mask", "HEX", settings.cu_mask, "Use only these CUs (WGPs on RDNA)");
  command.number("--window", settings.window_polls, 1, Settings::max_window_polls,
                 "Polls without an arrival that close the count (default: calibrated)");
  command.number("--timeout", timeout_s, 1, 86'400,
                 "Seconds before a launch counts as hung (default: 30)");
}

std::unique_ptr<device::Device> DeviceChoice::open() const {
  return device::open_device(id, {device::parse_cu_mask(settings.cu_mask), timeout_s});
}

std::optional<Chip> DeviceChoice::simulated_constants() const {
  const auto name = device::simulated_name(id);
  if (!name) {
    return std::nullopt;
  }
  device::SimDescription description = device::describe_simulated(*name);
  return description.file_hash.empty() ? std::nullopt : std::optional{std::move(description.chip)};
}

void report_written(const std::vector<std::string> &paths, const Command &command) {
  if (std::ranges::any_of(paths, is_standard_output)) {
    return; // That holds the output, and nothing else.
  }
  print(command.wants_json() ? indented_json({{"written", paths}})
                             : text("Wrote {}\n", joined(paths, "\nWrote ")));
}

void ArchitectureChoice::declare(Command &command) {
  command.word("--architecture", "FILE", path, "Take the model's constants from this file");
}

std::optional<Chip> ArchitectureChoice::read() const {
  return path.empty() ? std::nullopt
                      : std::optional{read_chip(parse_architecture_file(path).root())};
}

} // namespace residency::cli
