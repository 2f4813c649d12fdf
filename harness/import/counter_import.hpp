#pragma once

#include "result/result.hpp"

#include <string>
#include <string_view>

namespace residency::imports {

/// Reads the text that the counter probe prints, keeping its numbers as they are. Throws
/// InputError, naming the line, if it is incomplete or cannot have come from `chip`.
Result import_counter_output(std::string_view contents, const std::string &file_name,
                             const Chip &chip);

} // namespace residency::imports
