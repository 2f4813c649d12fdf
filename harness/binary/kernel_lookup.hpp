#pragma once

#include "binary/scan.hpp"

#include <string>

namespace residency::binary {

std::string demangled(std::string_view symbol);

/// Whether code built for `built_for`, which may be generic, runs on `target`.
bool runs_on(const std::string &built_for, const std::string &target);

std::string targets_in(const Scan &scan);

/// The resources of the one kernel that `name` picks out for `target`. Throws InputError.
Kernel resources_like(const std::string &path, const std::string &name, const std::string &target);

} // namespace residency::binary
