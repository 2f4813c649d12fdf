#pragma once

#include "device/device.hpp"

#include <string>
#include <vector>

namespace residency {

enum class Outcome { passed, failed, skipped };

constexpr auto names_of(Outcome /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "skipped"});
}

struct Check {
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string detail{};
};

/// Checks whose answers are known on any GPU, without the model. Throws DeviceError.
std::vector<Check> selftest(Device &device, const Settings &settings);

} // namespace residency
