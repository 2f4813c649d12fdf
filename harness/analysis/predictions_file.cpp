#include "analysis/predictions_file.hpp"

#include "util/csv.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <cmath>
#include <map>
#include <set>

namespace residency {
namespace {

constexpr std::size_t streams_column = 1;
constexpr int any_value = -1;

/// A table whose heading row has been found.
class Sheet {
public:
  Sheet(std::string_view contents, std::string file_name) : m_file_name(std::move(file_name)) {
    if (contents.starts_with("PK\3\4") || contents.starts_with("\xD0\xCF\x11\xE0")) {
      fail(": this is a spreadsheet's own format. Save it as CSV");
    }
    constexpr int most_title_rows = 100;
    for (const char separator : {',', ';', '\t', '|'}) {
      m_reader = {contents, separator};
      while (next_row() && m_reader.row_number() <= most_title_rows) {
        m_headings = m_cells;
        if (column("block") && (column("blocks_per_cu") || column("waves_per_cu"))) {
          return;
        }
      }
    }
    fail(": no row has both the headings 'block' and 'blocks_per_cu' (or 'waves_per_cu'). "
         "`residency validate RESULT --template FILE.csv` writes a file to fill in");
  }

  [[nodiscard]] std::optional<std::size_t> column(std::string_view name) const {
    const auto is_named = [&](const std::string &heading) {
      return folded(heading) == folded(name);
    };
    if (std::ranges::count_if(m_headings, is_named) > 1) {
      fail(text(": two columns have the heading '{}'", name));
    }
    const auto found = std::ranges::find_if(m_headings, is_named);
    return found == m_headings.end() ? std::nullopt
                                     : std::optional<std::size_t>{found - m_headings.begin()};
  }

  /// Passes over blank rows.
  bool next_row() {
    while (auto cells = m_reader.next_row()) {
      m_cells = *std::move(cells);
      if (!std::ranges::all_of(m_cells, &std::string::empty)) {
        return true;
      }
    }
    return false;
  }

  /// A stray separator, such as a decimal comma, would shift or cut a number.
  void require_whole_row() const {
    if (m_reader.ended_inside_quotes()) {
      fail(text(", row {}: a quotation mark is never closed", row_number()));
    }
    for (std::size_t extra = m_headings.size(); extra < m_cells.size(); ++extra) {
      if (!m_cells[extra].empty()) {
        fail(text(", row {}, column {}: {} is under no heading", row_number(),
                  column_letters(extra), in_quotes(m_cells[extra])));
      }
    }
  }

  [[nodiscard]] int row_number() const { return m_reader.row_number(); }
  [[nodiscard]] bool repeats_headings() const { return m_cells == m_headings; }
  [[nodiscard]] std::string cell(std::size_t column) const {
    return column < m_cells.size() ? m_cells[column] : "";
  }

  [[noreturn]] void reject(std::size_t column, std::string_view problem) const {
    fail(text(", row {}, column {} ({}): {} {}", row_number(), column_letters(column),
              printable(m_headings[column]), in_quotes(cell(column)), problem));
  }
  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(text("{}{}", m_file_name, problem));
  }

private:
  std::string m_file_name;
  CsvReader m_reader{{}, ','};
  std::vector<std::string> m_headings;
  std::vector<std::string> m_cells;
};

/// With a point or a comma before the decimals.
std::optional<double> spreadsheet_decimal(std::string typed) {
  std::ranges::replace(typed, ',', '.');
  return decimal_number(typed);
}

/// The digits of "65,536", "65.536" or "65 536", if `typed` is grouped like that.
std::optional<int> grouped_number(std::string typed) {
  for (const std::string_view space : {"\u00a0", "\u202f", "\xa0"}) {
    for (std::size_t at = typed.find(space); at != std::string::npos; at = typed.find(space)) {
      typed.replace(at, space.size(), " ");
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

/// "16.000" can be sixteen or sixteen thousand. The result's own points settle it, or nothing does.
int read_key_cell(const Sheet &sheet, std::size_t column, const std::set<int> &measured) {
  const std::string typed = sheet.cell(column);
  const std::string word = lower_case(typed);
  if (word == "true" || word == "false" || word == "yes" || word == "no") {
    return word == "true" || word == "yes" ? 1 : 0;
  }
  const auto grouped = grouped_number(typed);
  const double value = spreadsheet_decimal(typed).value_or(-1);
  const bool is_whole = value >= 0 && value <= max_lds_bytes && value == std::floor(value);
  if (grouped && is_whole &&
      measured.contains(*grouped) == measured.contains(static_cast<int>(value))) {
    sheet.reject(column, text("could be {} or {}. Write it without separators", value, *grouped));
  }
  if (grouped && (!is_whole || measured.contains(*grouped))) {
    return *grouped;
  }
  if (!is_whole) {
    sheet.reject(column, "is not a whole number");
  }
  return static_cast<int>(value);
}

/// Nothing for an empty cell. No CU holds a thousand waves, so a separator marks decimals.
std::optional<double> read_answer(const Sheet &sheet, std::optional<std::size_t> column) {
  if (!column || sheet.cell(*column).empty()) {
    return std::nullopt;
  }
  const double value = spreadsheet_decimal(sheet.cell(*column)).value_or(-1);
  if (value < 0 || value > max_block_threads) {
    sheet.reject(*column, "is not a count. Leave the cell empty where there is no prediction");
  }
  return value;
}

} // namespace

Predictions read_predictions(std::string_view contents, const std::string &file_name,
                             const Result &result) {
  Sheet sheet{contents, printable(file_name)};
  const auto blocks_column = sheet.column("blocks_per_cu");
  const auto waves_column = sheet.column("waves_per_cu");
  std::array<std::optional<std::size_t>, key_headings().size()> columns;
  std::ranges::transform(key_headings(), columns.begin(),
                         [&](std::string_view name) { return sheet.column(name); });

  std::array<std::set<int>, key_headings().size()> measured;
  std::map<PointKey, std::vector<std::size_t>> points_by_key;
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    PointKey key = key_of(result.device, result.points[index].request);
    for (std::size_t part = 0; part < key.size(); ++part) {
      measured.at(part).insert(key.at(part));
      key.at(part) = columns.at(part) ? key.at(part) : any_value;
    }
    points_by_key[key].push_back(index);
  }
  for (std::size_t part = 0; part < columns.size(); ++part) {
    if (!columns.at(part) && part != streams_column && measured.at(part).size() > 1) {
      sheet.fail(text(": there is no '{}' column, and the result's points differ in that",
                      key_headings().at(part)));
    }
  }

  Predictions predictions{std::vector<std::optional<double>>(result.points.size()), {}};
  while (sheet.next_row()) {
    sheet.require_whole_row();
    if (sheet.repeats_headings()) {
      continue;
    }
    const auto blocks = read_answer(sheet, blocks_column);
    const auto waves = read_answer(sheet, waves_column);
    if (!blocks && !waves) {
      continue;
    }
    PointKey key;
    for (std::size_t part = 0; part < key.size(); ++part) {
      const auto column = columns.at(part);
      key.at(part) = column ? read_key_cell(sheet, *column, measured.at(part)) : any_value;
    }
    const auto found = points_by_key.find(key);
    if (found == points_by_key.end()) {
      predictions.unmatched_rows.push_back(sheet.row_number());
      continue;
    }
    for (const std::size_t index : found->second) {
      const int block_waves = waves_per_block(result.device, result.points[index].request.kernel);
      const double answer = blocks.value_or(waves.value_or(0) / block_waves);
      std::optional<double> &stored = predictions.blocks_per_cu[index];
      if (stored.value_or(answer) != answer) {
        sheet.reject((blocks ? blocks_column : waves_column).value_or(0),
                     "differs from an earlier row for the same point");
      }
      stored = answer;
    }
  }
  if (std::ranges::none_of(predictions.blocks_per_cu, &std::optional<double>::has_value)) {
    sheet.fail(predictions.unmatched_rows.empty() ? ": no prediction is filled in"
                                                  : ": no row is about a point of this result");
  }
  return predictions;
}

} // namespace residency
