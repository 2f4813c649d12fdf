#pragma once

#include <span>
#include <string_view>

namespace residency::inline util {

/// A file that the build put into the executable. A null follows both its name and its contents.
struct EmbeddedFile {
  std::string_view name;
  std::string_view contents;
};

} // namespace residency::inline util
