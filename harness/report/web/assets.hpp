#pragma once

#include "util/embedded_file.hpp"

#include <algorithm>

namespace residency::report {

/// The files in report/web/assets/.
std::span<const EmbeddedFile> embedded_assets();

inline std::string_view asset(std::string_view name) {
  return std::ranges::find(embedded_assets(), name, &EmbeddedFile::name)->contents;
}

} // namespace residency::report
