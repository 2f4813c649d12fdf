#pragma once

#include <map>
#include <string>
#include <vector>

namespace residency::report {

/// Rows of text, which any of the output formats can show.
class Table {
public:
  /// A heading that starts with '<' makes its column align left. The others align right.
  explicit Table(const std::vector<std::string> &headings);

  void add(std::vector<std::string> row);

  /// In HTML, the first cell links to this file, whose name is safe as it is.
  void add_linked(std::vector<std::string> row, std::string file_name);
  [[nodiscard]] bool empty() const { return m_rows.empty(); }

  /// For a terminal. Columns with nothing in them are left out.
  [[nodiscard]] std::string plain(std::string_view indent = "") const;
  [[nodiscard]] std::string markdown() const;
  [[nodiscard]] std::string html() const;

private:
  [[nodiscard]] std::vector<std::size_t> filled_columns() const;

  std::vector<std::string> m_headings;
  std::vector<bool> m_aligns_left;
  std::vector<std::vector<std::string>> m_rows;
  std::map<std::size_t, std::string> m_links_by_row;
};

/// Nothing for 0, so that a column of them is left out.
inline std::string unless_zero(long long value) { return value == 0 ? "" : std::to_string(value); }

/// "8", or "5-6" if the ends differ.
std::string span_text(long long low, long long high);

} // namespace residency::report
