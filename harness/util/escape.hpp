#pragma once

#include <string>
#include <string_view>

// Each makes any text stay text in one format.

namespace residency::inline util {

/// For HTML and SVG, as content or as an attribute in quotes.
std::string html_text(std::string_view original);
std::string markdown_text(std::string_view original);

/// A path as the target of a link.
std::string link_target(const std::string &path);

/// Quoted if need be, and never a formula to a spreadsheet.
std::string csv_cell(std::string_view original);

/// Lower-case letters, digits, dots and dashes, so that it can be one part of a path.
std::string file_name_part(std::string_view original);

} // namespace residency::inline util
