#pragma once

#include "hardware/architecture.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline hardware {

/// A device by name, in any letter case and spacing: "mi210", "AMD Radeon RX 7900 XTX".
std::optional<Chip> find_device(std::string_view name);

std::vector<std::string> device_names();

/// A device or a bare target. Throws InputError, with a suggestion, if it is neither.
Chip chip_named(std::string_view name);

} // namespace residency::inline hardware
