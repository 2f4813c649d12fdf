#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace residency::inline util {

/// Takes text a piece at a time.
using Sink = std::function<void(std::string_view)>;

/// Gives a file's text to a sink, so that no more than a piece of it need be in memory.
using Contents = std::function<void(const Sink &)>;

/// "-", or a path such as /dev/stdout.
bool is_standard_output(const std::string &path);

/// Standard output, a pipe, a device or an open descriptor. It is written in place, and no other
/// file is named after it.
bool is_stream(const std::string &path);

/// Where a write to `path` would land, through any links, whether or not a file is there yet.
std::string destination_of(const std::string &path);

/// Whether replacing `path` would lose something.
bool holds_something(const std::string &path);

/// Throws InputError now if `path` could not be written later, so that no work is lost.
void require_writable(const std::string &path);

enum class IfExists { replace, refuse };

/// Afterwards a file has either all of `contents` or what it had before. Throws InputError.
void write_output(const std::string &path, const Contents &contents,
                  IfExists if_exists = IfExists::replace);
void write_output(const std::string &path, std::string_view contents,
                  IfExists if_exists = IfExists::replace);

/// "out.json" with the tag ".partial" is "out.partial.json".
std::string with_tag(const std::string &path, std::string_view tag);

} // namespace residency::inline util
