#pragma once

#include "util/csv.hpp"

#include <functional>
#include <optional>
#include <set>

namespace residency::inline util {

/// A table as a program or a spreadsheet saves it, read a row at a time from below its headings.
/// Everything here throws InputError, naming the row and the column.
class Sheet {
public:
  using Column = std::optional<std::size_t>;
  using IsWanted = std::function<bool(const Sheet &)>;

  /// The first row that has the wanted columns, under any separator, is the headings. Gives nothing
  /// if there is no such row. `contents` must outlive the sheet.
  static std::optional<Sheet> find(std::string_view contents, std::string file_name,
                                   const IsWanted &has_wanted_columns);

  /// The same for a file of any size. If it is cut off in a row, that row is passed over.
  static std::optional<Sheet> find(InputStream &input, const IsWanted &has_wanted_columns);

  [[nodiscard]] std::span<const std::string> headings() const { return m_headings; }

  /// Headings match in any letter case and spacing.
  [[nodiscard]] Column column(std::string_view name) const;

  /// The first of these names that is a heading.
  [[nodiscard]] Column column(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::size_t required_column(std::string_view name) const;

  /// Passes over blank rows, and rows that repeat the headings.
  bool next_row();

  /// Whether the row last read has no line ending, and so may have lost the end of its last cell.
  [[nodiscard]] bool is_open_ended() const { return !m_reader.has_line_ending(); }
  [[nodiscard]] bool is_cut_off() const;

  [[nodiscard]] int row_number() const { return m_reader.row_number(); }
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    return column < m_reader.cells().size() ? m_reader.cells()[column] : "";
  }

  /// The cell's value if it is all digits, and otherwise -1. It is inline, and checks no digit for
  /// overflow, since a table can have many millions.
  [[nodiscard]] long long plain_number_in(std::size_t column) const {
    constexpr std::size_t most_safe_digits = 18;
    const std::string_view digits = cell(column);
    unsigned long long value = 0;
    bool is_plain = !digits.empty() && digits.size() <= most_safe_digits;
    for (const char letter : digits) {
      const auto digit = static_cast<unsigned char>(letter - '0');
      is_plain &= digit < 10;
      value = (10 * value) + digit;
    }
    return is_plain ? static_cast<long long>(value) : -1;
  }

  /// "16.000" can be sixteen or sixteen thousand. The `likely` values settle it, or nothing does.
  [[nodiscard]] long long large_number_in(std::size_t column,
                                          const std::set<int> &likely = {}) const;
  [[nodiscard]] int whole_number_in(std::size_t column, int most,
                                    const std::set<int> &likely = {}) const;

  /// With a point or a comma before the decimals. Nothing if the cell is no such number.
  [[nodiscard]] std::optional<double> decimal_in(std::size_t column) const;

  [[noreturn]] void reject(std::size_t column, std::string_view problem) const;
  [[noreturn]] void fail(std::string_view problem) const;

private:
  explicit Sheet(std::string file_name) : m_file_name(std::move(file_name)) {}

  bool next_filled_row();
  [[nodiscard]] bool is_row_cut_short() const;
  void require_whole_row() const;
  [[nodiscard]] long long formatted_number_in(std::size_t column,
                                              const std::set<int> &likely) const;

  std::string m_file_name;
  CsvReader m_reader{{}, ','};
  std::vector<std::string> m_headings;
  const InputStream *m_input = nullptr;
  bool m_has_lost_a_row = false;
};

} // namespace residency::inline util
