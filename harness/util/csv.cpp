#include "util/csv.hpp"

#include "util/byte_search.hpp"
#include "util/input_stream.hpp"
#include "util/text.hpp"

namespace residency::inline util {

namespace {

/// Most cells have nothing to trim, and a call would cost as much as finding them did.
inline std::string_view tidied(std::string_view cell) {
  const auto is_visible = [](char letter) { return static_cast<signed char>(letter) > ' '; };
  return cell.empty() || (is_visible(cell.front()) && is_visible(cell.back())) ? cell
                                                                               : trimmed(cell);
}

} // namespace

inline bool CsvReader::take(char wanted) {
  const bool is_next = m_rest.starts_with(wanted);
  m_rest.remove_prefix(is_next ? 1 : 0);
  return is_next;
}

inline std::string_view CsvReader::take_up_to_separator() {
  const std::string_view cell = m_rest.substr(0, length_before(m_rest, m_separator, '\r', '\n'));
  m_rest.remove_prefix(cell.size());
  return cell;
}

[[gnu::always_inline]] inline std::string_view CsvReader::take_cell() {
  if (!m_rest.starts_with('"')) {
    const std::string_view from_the_cell = m_rest;
    const std::string_view cell = tidied(take_up_to_separator());
    if (!cell.starts_with('"')) {
      return cell;
    }
    m_rest = from_the_cell.substr(from_the_cell.find('"'));
  }
  take('"');
  // Most cells end at their next quotation mark, and need no copy.
  const std::size_t length = length_before(m_rest, '"');
  const char next = length + 1 < m_rest.size() ? m_rest[length + 1] : '"';
  if (next != m_separator && next != '\r' && next != '\n') {
    return trimmed(take_quoted_cell());
  }
  const std::string_view cell = m_rest.substr(0, length);
  m_rest.remove_prefix(length + 1);
  return tidied(cell);
}

std::string_view CsvReader::take_quoted_cell() {
  std::string &cell = m_unquoted_cells.emplace_back();
  for (bool is_quoted = true; is_quoted;) {
    const std::string_view piece = m_rest.substr(0, m_rest.find('"'));
    cell += piece;
    m_rest.remove_prefix(piece.size());
    m_ended_inside_quotes = !take('"');
    is_quoted = take('"'); // Two quotation marks stand for one.
    cell.append(is_quoted ? 1 : 0, '"');
  }
  return cell += take_up_to_separator();
}

void CsvReader::take_row() {
  m_cells.clear();
  m_unquoted_cells.clear();
  m_ended_inside_quotes = false;
  constexpr std::size_t most_columns = 16'384; // A spreadsheet's.
  do {
    m_cells.push_back(take_cell());
  } while (m_cells.size() < most_columns && take(m_separator));
  const bool has_return = take('\r');
  m_has_line_ending = take('\n') || has_return;
}

bool CsvReader::next_row() {
  std::size_t unread_bytes = m_rest.size();
  take_row();
  // A row that reaches the end of the window may go on beyond it.
  while (m_rest.empty() && m_input != nullptr) {
    InputStream &input = *m_input;
    m_input = input.slide(unread_bytes) ? &input : nullptr;
    m_rest = input.window();
    unread_bytes = m_rest.size();
    take_row();
  }
  m_row_number += unread_bytes > 0 ? 1 : 0;
  return unread_bytes > 0;
}

std::string column_letters(std::size_t column) {
  std::string letters;
  for (std::size_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
    letters.insert(letters.begin(), static_cast<char>('A' + ((rest - 1) % 26)));
  }
  return letters;
}

} // namespace residency::inline util
