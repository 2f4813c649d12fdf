#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace residency {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// The bytes of a file or pipe. Throws InputError if it is unreadable or over `limit_bytes`.
std::string read_bytes(const std::string &path, std::size_t limit_bytes);

/// A text file as UTF-8 with no byte order mark. UTF-16 is recognised by its mark.
std::string read_text(const std::string &path, std::size_t limit_bytes);

/// Every file below `folder`, sorted. A folder that cannot be read is added to `problems`.
std::vector<std::string> files_under(const std::string &folder, std::vector<std::string> &problems);

/// Throws InputError if writing `output` would destroy one of `inputs`.
void require_not_an_input(const std::string &output, const std::vector<std::string> &inputs);

/// Throws InputError now if `path` could not be written later, so that no work is lost.
void require_writable(const std::string &path);

enum class IfExists { replace, refuse };

/// Afterwards the file has either all of `contents` or what it had before.
void write_atomically(const std::string &path, std::string_view contents,
                      IfExists if_exists = IfExists::replace);

/// Writes to standard output, and throws InputError if that fails.
void print(std::string_view contents);

/// Writes to standard error.
void print_aside(std::string_view contents);

} // namespace residency
