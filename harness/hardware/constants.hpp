#pragma once

#include "hardware/architecture.hpp"

// A record's constants by name, for code that treats them all alike.
namespace residency::inline hardware {

/// Absent for a limit that does not apply. A choice counts as its place in its list, and true as 1.
std::optional<int> value_of(const Architecture &architecture, Constant constant);
std::optional<int> value_of(const Chip &chip, Constant constant);

/// Giving no value takes a limit away, and leaves any other constant as it is.
void set_value(Architecture &architecture, Constant constant, std::optional<int> value);
void set_value(Chip &chip, Constant constant, std::optional<int> value);

/// Whether the constant can be absent.
bool is_limit(Constant constant);

} // namespace residency::inline hardware
