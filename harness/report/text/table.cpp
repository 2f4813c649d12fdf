#include "report/text/table.hpp"

#include "util/escape.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::report {

Table::Table(const std::vector<std::string> &headings) {
  for (const std::string &heading : headings) {
    m_aligns_left.push_back(heading.starts_with('<'));
    m_headings.push_back(printable(heading.substr(m_aligns_left.back() ? 1 : 0)));
  }
}

void Table::add(std::vector<std::string> row) {
  row.resize(m_headings.size());
  std::ranges::transform(row, row.begin(), printable);
  m_rows.push_back(std::move(row));
}

void Table::add_linked(std::vector<std::string> row, std::string file_name) {
  m_links_by_row.emplace(m_rows.size(), std::move(file_name));
  add(std::move(row));
}

std::vector<std::size_t> Table::filled_columns() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < m_headings.size(); ++column) {
    if (m_rows.empty() ||
        std::ranges::any_of(m_rows, [&](const auto &row) { return !row[column].empty(); })) {
      columns.push_back(column);
    }
  }
  return columns;
}

std::string Table::plain(std::string_view indent) const {
  const std::vector<std::size_t> columns = filled_columns();
  std::vector<std::size_t> widths(m_headings.size());
  for (const std::size_t column : columns) {
    widths[column] = m_headings[column].size();
    for (const auto &row : m_rows) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string result;
  const auto add_line = [&](const std::vector<std::string> &row) {
    result += indent;
    for (const std::size_t column : columns) {
      const std::size_t padding = widths[column] - row[column].size();
      result.append(m_aligns_left[column] ? 0 : padding, ' ').append(row[column]);
      if (column != columns.back()) {
        result.append((m_aligns_left[column] ? padding : 0) + 2, ' ');
      }
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  };
  add_line(m_headings);
  std::ranges::for_each(m_rows, add_line);
  return result;
}

std::string Table::markdown() const {
  const std::vector<std::size_t> columns = filled_columns();
  std::string result;
  const auto add_line = [&](const auto &cell_in) {
    for (const std::size_t column : columns) {
      result += text("| {} ", cell_in(column));
    }
    result += "|\n";
  };
  add_line([&](std::size_t column) { return markdown_text(m_headings[column]); });
  add_line([&](std::size_t column) { return m_aligns_left[column] ? "---" : "--:"; });
  for (const auto &row : m_rows) {
    add_line([&](std::size_t column) { return markdown_text(row[column]); });
  }
  return result;
}

std::string Table::html() const {
  const std::vector<std::size_t> columns = filled_columns();
  std::string result = R"(<div class="scroll"><table>)";
  const auto add_line = [&](const std::vector<std::string> &row, std::string_view tag,
                            std::string link) {
    result += "<tr>";
    for (const std::size_t column : columns) {
      const std::string words = html_text(row[column]);
      result += text("<{0}{1}>{2}</{0}>", tag, m_aligns_left[column] ? R"( class="l")" : "",
                     link.empty() ? words : text("<a href=\"{}\">{}</a>", link, words));
      link.clear();
    }
    result += "</tr>\n";
  };
  add_line(m_headings, "th", "");
  for (std::size_t row = 0; row < m_rows.size(); ++row) {
    const auto link = m_links_by_row.find(row);
    add_line(m_rows[row], "td", link == m_links_by_row.end() ? "" : link->second);
  }
  return result + "</table></div>\n";
}

std::string span_text(long long low, long long high) {
  return low == high ? std::to_string(low) : text("{}-{}", low, high);
}

} // namespace residency::report
