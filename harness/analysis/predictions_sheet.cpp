#include "analysis/predictions_sheet.hpp"

#include "hardware/kernel.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <cmath>

namespace residency::analysis {
namespace {

/// With a point or a comma before the decimals.
std::optional<double> spreadsheet_decimal(std::string typed) {
  std::ranges::replace(typed, ',', '.');
  return decimal_number(typed);
}

/// The digits of "65,536", "65.536" or "65 536", if `typed` is grouped like that.
std::optional<int> grouped_number(std::string typed) {
  for (const std::string_view space : {"\u00a0", "\u202f", "\xa0"}) {
    for (std::size_t at = typed.find(space); at != std::string::npos; at = typed.find(space)) {
      typed.replace(at, space.size(), 1, ' ');
    }
  }
  const std::size_t first = typed.find_first_of(",. '");
  if (first == 0 || first > 3 || typed.front() == '0') {
    return std::nullopt;
  }
  const auto groups = split(typed, typed[first]);
  return std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; })
             ? whole_number(joined(groups, ""))
             : std::nullopt;
}

} // namespace

PredictionsSheet::PredictionsSheet(std::string_view contents, std::string file_name)
    : m_file_name(std::move(file_name)) {
  if (contents.starts_with("PK\3\4") || contents.starts_with("\xD0\xCF\x11\xE0")) {
    fail(": this is a spreadsheet's own format. Save it as CSV");
  }
  constexpr int most_title_rows = 100;
  for (const char separator : {',', ';', '\t', '|'}) {
    m_reader = {contents, separator};
    while (next_filled_row() && m_reader.row_number() <= most_title_rows) {
      m_headings = m_cells;
      if (column("block") && (column("blocks_per_cu") || column("waves_per_cu"))) {
        return;
      }
    }
  }
  fail(": no row has both the headings 'block' and 'blocks_per_cu' (or 'waves_per_cu'). "
       "`residency validate RESULT --template FILE.csv` writes a file to fill in");
}

std::optional<std::size_t> PredictionsSheet::column(std::string_view name) const {
  const auto is_named = [&](const std::string &heading) { return folded(heading) == folded(name); };
  if (std::ranges::count_if(m_headings, is_named) > 1) {
    fail(text(": two columns have the heading '{}'", name));
  }
  const auto found = std::ranges::find_if(m_headings, is_named);
  return found == m_headings.end() ? std::nullopt
                                   : std::optional<std::size_t>{found - m_headings.begin()};
}

bool PredictionsSheet::next_row() {
  while (next_filled_row()) {
    require_whole_row();
    if (m_cells != m_headings) {
      return true;
    }
  }
  return false;
}

bool PredictionsSheet::next_filled_row() {
  while (auto cells = m_reader.next_row()) {
    m_cells = *std::move(cells);
    if (!std::ranges::all_of(m_cells, &std::string::empty)) {
      return true;
    }
  }
  return false;
}

/// A stray separator, such as a decimal comma, would shift or cut a number.
void PredictionsSheet::require_whole_row() const {
  if (m_reader.ended_inside_quotes()) {
    fail(text(", row {}: a quotation mark is never closed", row_number()));
  }
  for (std::size_t extra = m_headings.size(); extra < m_cells.size(); ++extra) {
    if (!m_cells[extra].empty()) {
      fail(text(", row {}, column {}: {} is under no heading", row_number(), column_letters(extra),
                in_quotes(m_cells[extra])));
    }
  }
}

std::string PredictionsSheet::cell(std::size_t column) const {
  return column < m_cells.size() ? m_cells[column] : "";
}

void PredictionsSheet::reject(std::size_t column, std::string_view problem) const {
  fail(text(", row {}, column {} ({}): {} {}", row_number(), column_letters(column),
            printable(m_headings[column]), in_quotes(cell(column)), problem));
}
void PredictionsSheet::fail(std::string_view problem) const {
  throw InputError(text("{}{}", m_file_name, problem));
}

int PredictionsSheet::whole_number_in(std::size_t column, const std::set<int> &measured) const {
  const std::string typed = cell(column);
  const std::string word = lower_case(typed);
  if (word == "true" || word == "false" || word == "yes" || word == "no") {
    return word == "true" || word == "yes" ? 1 : 0;
  }
  const auto grouped = grouped_number(typed);
  const double value = spreadsheet_decimal(typed).value_or(-1);
  const bool is_whole = value >= 0 && value <= max_lds_bytes && value == std::floor(value);
  if (grouped && is_whole &&
      measured.contains(*grouped) == measured.contains(static_cast<int>(value))) {
    reject(column, text("could be {} or {}. Write it without separators", value, *grouped));
  }
  if (grouped && (!is_whole || measured.contains(*grouped))) {
    return *grouped;
  }
  if (!is_whole) {
    reject(column, "is not a whole number");
  }
  return static_cast<int>(value);
}

std::optional<double> PredictionsSheet::answer_in(std::optional<std::size_t> column) const {
  if (!column || cell(*column).empty()) {
    return std::nullopt;
  }
  const double value = spreadsheet_decimal(cell(*column)).value_or(-1);
  if (value < 0 || value > max_block_threads) {
    reject(*column, "is not a count. Leave the cell empty where there is no prediction");
  }
  return value;
}

} // namespace residency::analysis
