#include "util/sheet.hpp"

#include "util/error.hpp"
#include "util/input_stream.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace residency::inline util {
namespace {

/// The digits of "65,536", "65.536" or "65 536", if `typed` is grouped like that.
std::optional<long long> grouped_number(std::string typed) {
  for (const std::string_view space : {"\u00a0", "\u202f", "\xa0"}) {
    for (std::size_t at = typed.find(space); at != std::string::npos; at = typed.find(space)) {
      typed.replace(at, space.size(), 1, ' ');
    }
  }
  const std::size_t first = typed.find_first_of(",. '");
  if (first == 0 || first > 3 || typed.front() == '0' || typed.front() == '-') {
    return std::nullopt;
  }
  const auto groups = split(typed, typed[first]);
  return std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; })
             ? large_whole_number(joined(groups, ""))
             : std::nullopt;
}

/// Whether a number such as "1.23457E+11" has fewer digits than its value.
bool has_lost_digits(std::string_view typed, double value) {
  const std::size_t exponent = typed.find_first_of("eE");
  if (exponent == std::string_view::npos) {
    return false;
  }
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto digits = std::ranges::count_if(typed.substr(0, exponent), is_digit);
  return value >= std::pow(10.0, static_cast<double>(digits));
}

} // namespace

std::optional<Sheet> Sheet::find(std::string_view contents, std::string file_name,
                                 const IsWanted &has_wanted_columns) {
  Sheet sheet{std::move(file_name)};
  if (contents.starts_with("PK\3\4") || contents.starts_with("\xD0\xCF\x11\xE0")) {
    sheet.fail(": this is a spreadsheet's own format. Save it as CSV");
  }
  constexpr int most_title_rows = 100;
  for (const char separator : {',', ';', '\t', '|'}) {
    sheet.m_reader = {contents, separator};
    while (sheet.next_filled_row() && sheet.row_number() <= most_title_rows) {
      sheet.m_headings.assign(sheet.m_reader.cells().begin(), sheet.m_reader.cells().end());
      if (has_wanted_columns(sheet)) {
        return sheet;
      }
    }
  }
  return std::nullopt;
}

std::optional<Sheet> Sheet::find(InputStream &input, const IsWanted &has_wanted_columns) {
  std::optional<Sheet> sheet = find(input.window(), input.name(), has_wanted_columns);
  if (sheet) {
    sheet->m_reader.follow(input);
    sheet->m_input = &input;
  }
  return sheet;
}

Sheet::Column Sheet::column(std::string_view name) const {
  const std::string wanted = folded(name);
  const auto is_named = [&](const std::string &heading) {
    return heading.size() >= wanted.size() && folded(heading) == wanted;
  };
  if (std::ranges::count_if(m_headings, is_named) > 1) {
    fail(text(": two columns have the heading '{}'", name));
  }
  const auto found = std::ranges::find_if(m_headings, is_named);
  return found == m_headings.end() ? std::nullopt : Column{found - m_headings.begin()};
}

Sheet::Column Sheet::column(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const Column found = column(name)) {
      return found;
    }
  }
  return std::nullopt;
}

std::size_t Sheet::required_column(std::string_view name) const {
  if (const Column found = column(name)) {
    return *found;
  }
  fail(text(": there is no '{}' column", name));
}

bool Sheet::next_row() {
  while (next_filled_row()) {
    if (is_row_cut_short()) {
      m_has_lost_a_row = true;
      return false;
    }
    require_whole_row();
    if (!std::ranges::equal(m_reader.cells(), m_headings)) {
      return true;
    }
  }
  return false;
}

bool Sheet::next_filled_row() {
  while (m_reader.next_row()) {
    if (!std::ranges::all_of(m_reader.cells(), &std::string_view::empty)) {
      return true;
    }
  }
  return false;
}

bool Sheet::is_row_cut_short() const {
  if (m_input == nullptr || m_reader.has_line_ending()) {
    return false;
  }
  if (m_reader.ended_inside_quotes()) {
    // With whole lines inside the quotation marks, the fault is a stray mark further up.
    return m_reader.cells().back().find('\n') == std::string_view::npos;
  }
  const std::size_t last = m_headings.size() - 1;
  return m_input->is_cut_off() || (cell(last).empty() && !m_headings[last].empty());
}

bool Sheet::is_cut_off() const {
  return m_has_lost_a_row || (m_input != nullptr && m_input->is_cut_off());
}

/// A stray separator, such as a decimal comma, would shift or cut a number.
void Sheet::require_whole_row() const {
  if (m_reader.ended_inside_quotes()) {
    fail(text(", row {}: a quotation mark is never closed", row_number()));
  }
  for (std::size_t extra = m_headings.size(); extra < m_reader.cells().size(); ++extra) {
    if (!cell(extra).empty()) {
      fail(text(", row {}, column {}: {} is under no heading", row_number(), column_letters(extra),
                in_quotes(cell(extra))));
    }
  }
}

void Sheet::reject(std::size_t column, std::string_view problem) const {
  fail(text(", row {}, column {} ({}): {} {}", row_number(), column_letters(column),
            printable(m_headings[column]), in_quotes(cell(column)), problem));
}

void Sheet::fail(std::string_view problem) const {
  throw InputError(text("{}{}", m_file_name, problem));
}

long long Sheet::large_number_in(std::size_t column, const std::set<int> &likely) const {
  // A spreadsheet may add ".0", and a double does not hold 17 digits.
  const std::string_view typed = cell(column);
  const std::size_t length = typed.size() - (typed.ends_with(".0") ? 2 : 0);
  const long long plain = large_whole_number(typed.substr(0, length)).value_or(-1);
  return plain >= 0 ? plain : formatted_number_in(column, likely);
}

long long Sheet::formatted_number_in(std::size_t column, const std::set<int> &likely) const {
  const std::string word = lower_case(cell(column));
  if (word == "true" || word == "false" || word == "yes" || word == "no") {
    return word == "true" || word == "yes" ? 1 : 0;
  }
  const std::optional<long long> grouped = grouped_number(word);
  const double value = decimal_in(column).value_or(-1);
  constexpr double most_exact = 9e15;
  const bool is_whole = value >= 0 && value <= most_exact && value == std::floor(value);
  const auto is_likely = [&](long long number) {
    return std::in_range<int>(number) && likely.contains(static_cast<int>(number));
  };
  if (grouped && is_whole && is_likely(*grouped) == is_likely(std::llround(value))) {
    reject(column, text("could be {} or {}. Write it without separators", value, *grouped));
  }
  if (grouped && (!is_whole || is_likely(*grouped))) {
    return *grouped;
  }
  if (!is_whole) {
    reject(column, "is not a whole number");
  }
  if (has_lost_digits(word, value) && !is_likely(std::llround(value))) {
    reject(column, "may have been rounded. Use the file as it was before a spreadsheet saved it");
  }
  return std::llround(value);
}

int Sheet::whole_number_in(std::size_t column, int most, const std::set<int> &likely) const {
  const long long number = large_number_in(column, likely);
  if (number > most) {
    reject(column, text("is over the limit of {}", most));
  }
  return static_cast<int>(number);
}

std::optional<double> Sheet::decimal_in(std::size_t column) const {
  std::string typed{cell(column)};
  std::ranges::replace(typed, ',', '.');
  return decimal_number(typed);
}

} // namespace residency::inline util
