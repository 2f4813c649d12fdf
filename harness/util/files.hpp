#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline util {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// The bytes of a file or pipe. Throws InputError if it is unreadable or over `limit_bytes`.
std::string read_bytes(const std::string &path, std::size_t limit_bytes);

/// A text file as UTF-8 with no byte order mark. UTF-16 is recognised by its mark.
std::string read_text(const std::string &path, std::size_t limit_bytes);

bool starts_as_utf16(std::string_view bytes);

/// What read_text makes of a file's bytes.
std::string as_utf8(std::string bytes, const std::string &path);

/// Throws InputError for one such as /dev/zero, which would never end. A terminal may be typed
/// into.
void require_not_a_device(const std::string &path);

/// A text file to read a piece at a time, as UTF-8. It may start with a byte order mark.
std::unique_ptr<std::istream> open_text(const std::string &path);

/// Every file below `folder`, sorted. A folder that cannot be read is added to `problems`.
std::vector<std::string> files_under(const std::string &folder, std::vector<std::string> &problems);

/// Throws InputError: "cannot ACTION PATH: the system's reason".
[[noreturn]] void throw_file_error(std::string_view action, const std::string &path,
                                   int error = errno);

struct CloseFile {
  void operator()(std::FILE *file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Returns whether all of it reached the system.
bool write_all(std::FILE *file, std::string_view contents);

/// Writes to standard output, and throws InputError if that fails.
void print(std::string_view contents);

/// Writes to standard error.
void print_aside(std::string_view contents);

} // namespace residency::inline util
