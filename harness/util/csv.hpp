#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline util {

/// Reads rows one at a time, with quotes as in RFC 4180 and any kind of line ending.
class CsvReader {
public:
  CsvReader(std::string_view contents, char separator) : m_rest(contents), m_separator(separator) {}

  /// The cells, trimmed, or nothing at the end.
  std::optional<std::vector<std::string>> next_row();

  /// As a spreadsheet numbers the row last read.
  [[nodiscard]] int row_number() const { return m_row_number; }
  [[nodiscard]] bool ended_inside_quotes() const { return m_is_quoted; }

private:
  std::string_view m_rest;
  char m_separator;
  int m_row_number = 0;
  bool m_is_quoted = false;
};

/// "A" for 0, "AA" for 26.
std::string column_letters(std::size_t column);

} // namespace residency::inline util
