#pragma once

#include "result/result.hpp"

#include <string>

namespace residency::device {

/// Empty if it is not set.
std::string environment_variable(const char *name);

/// The first line of a file in sysfs. Empty if there is no such file.
std::string system_line(const std::string &path);

/// This program's version, the probe's hash and the set variables that change a vendor's answers.
Software own_software(Vendor vendor);

} // namespace residency::device
