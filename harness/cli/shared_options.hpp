#pragma once

#include "cli/command.hpp"
#include "device/open_device.hpp"
#include "hardware/architecture.hpp"

#include <optional>

namespace residency::cli {

/// --device, --cu-mask, --window and --timeout.
struct DeviceChoice {
  std::string id;
  Settings settings;
  int timeout_s = device::DeviceOptions{}.timeout_s;

  void declare(Command &command, const std::string &more_devices = "");
  [[nodiscard]] std::unique_ptr<device::Device> open() const;

  /// The path in sim:FILE, or nothing.
  [[nodiscard]] std::string simulation_file() const {
    return device::simulated_name(id).value_or("");
  }

  /// The constants of a simulated device's file, which the model has no other way to know.
  [[nodiscard]] std::optional<Chip> simulated_constants() const;
};

/// Says which files a subcommand wrote, when that is all that it has to say.
void report_written(const std::vector<std::string> &paths, const Command &command);

/// --architecture.
struct ArchitectureChoice {
  std::string path;

  void declare(Command &command);
  [[nodiscard]] std::optional<Chip> read() const;
};

} // namespace residency::cli
