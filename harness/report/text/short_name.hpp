#pragma once

#include <string>
#include <string_view>

namespace residency::report {

/// A kernel's name for a table: without its return type, arguments and namespaces, and then without
/// its middle if it is still too long.
std::string short_kernel_name(std::string_view name, std::size_t longest);

} // namespace residency::report
