#pragma once

#include "util/csv.hpp"

#include <set>

namespace residency::analysis {

/// A predictions file as a spreadsheet saves it, read a row at a time from below its headings.
/// Everything here throws InputError, naming the row and the column.
class PredictionsSheet {
public:
  PredictionsSheet(std::string_view contents, std::string file_name);

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const;

  /// Passes over blank rows, and rows that repeat the headings.
  bool next_row();

  [[nodiscard]] int row_number() const { return m_reader.row_number(); }
  [[nodiscard]] std::string cell(std::size_t column) const;

  /// "16.000" can be sixteen or sixteen thousand. The values that were measured settle it, or
  /// nothing does.
  [[nodiscard]] int whole_number_in(std::size_t column, const std::set<int> &measured) const;

  /// Nothing for an empty cell. No CU holds a thousand waves, so a separator marks decimals.
  [[nodiscard]] std::optional<double> answer_in(std::optional<std::size_t> column) const;

  [[noreturn]] void reject(std::size_t column, std::string_view problem) const;
  [[noreturn]] void fail(std::string_view problem) const;

private:
  bool next_filled_row();
  void require_whole_row() const;

  std::string m_file_name;
  CsvReader m_reader{{}, ','};
  std::vector<std::string> m_headings;
  std::vector<std::string> m_cells;
};

} // namespace residency::analysis
