#include "util/csv.hpp"

#include "util/text.hpp"

namespace residency::inline util {

std::optional<std::vector<std::string>> CsvReader::next_row() {
  if (m_rest.empty()) {
    return std::nullopt;
  }
  ++m_row_number;
  const auto take = [&](char wanted) {
    const bool is_next = m_rest.starts_with(wanted);
    m_rest.remove_prefix(is_next ? 1 : 0);
    return is_next;
  };
  constexpr std::size_t most_columns = 16'384; // A spreadsheet's.
  std::vector<std::string> cells(1);
  while (!m_rest.empty()) {
    const char letter = m_rest.front();
    m_rest.remove_prefix(1);
    if (letter == '"' && (m_is_quoted ? !take('"') : trimmed(cells.back()).empty())) {
      m_is_quoted = !m_is_quoted;
    } else if (m_is_quoted || (letter != m_separator && letter != '\r' && letter != '\n')) {
      cells.back() += letter;
    } else if (letter != m_separator) {
      static_cast<void>(letter == '\r' && take('\n'));
      break;
    } else if (cells.size() < most_columns) {
      cells.emplace_back();
    }
  }
  for (std::string &cell : cells) {
    cell = std::string{trimmed(cell)};
  }
  return cells;
}

std::string column_letters(std::size_t column) {
  std::string letters;
  for (std::size_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + ((rest - 1) % 26)));
  }
  return letters;
}

} // namespace residency::inline util
