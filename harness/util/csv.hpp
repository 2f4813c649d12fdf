#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline util {

class InputStream;

/// Reads rows one at a time, with quotes as in RFC 4180 and any kind of line ending.
class CsvReader {
public:
  CsvReader(std::string_view contents, char separator) : m_rest(contents), m_separator(separator) {}

  /// Goes on past its contents, which must be the window of `input`.
  void follow(InputStream &input) { m_input = &input; }

  /// Returns false at the end.
  bool next_row();

  /// Those of the row last read, trimmed. They are valid until the next.
  [[nodiscard]] std::span<const std::string_view> cells() const { return m_cells; }

  /// As a spreadsheet numbers the row last read.
  [[nodiscard]] int row_number() const { return m_row_number; }
  [[nodiscard]] bool ended_inside_quotes() const { return m_ended_inside_quotes; }
  [[nodiscard]] bool has_line_ending() const { return m_has_line_ending; }

private:
  void take_row();
  bool take(char wanted);
  std::string_view take_up_to_separator();
  std::string_view take_cell();
  std::string_view take_quoted_cell();

  std::string_view m_rest;
  InputStream *m_input = nullptr;
  char m_separator;
  int m_row_number = 0;
  bool m_ended_inside_quotes = false;
  bool m_has_line_ending = false;
  std::vector<std::string_view> m_cells;
  std::deque<std::string> m_unquoted_cells;
};

/// "A" for 0, "AA" for 26.
std::string column_letters(std::size_t column);

} // namespace residency::inline util
