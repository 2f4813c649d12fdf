#pragma once

#include "report/text/table.hpp"
#include "report/web/svg.hpp"
#include "util/names.hpp"

#include <array>
#include <string>
#include <vector>

namespace residency::report {

/// The subcommand that writes a page. The page names it, so that it replaces only its own.
enum class PageWriter { report, predict };
constexpr auto names_of(PageWriter /*tag*/) {
  return std::to_array<std::string_view>({"report", "predict"});
}

/// A self-contained page. `body` is HTML, and `title` is text.
std::string html_page(PageWriter writer, std::string_view title, std::string_view body);

/// Whether a file that starts like this is a page by `report`.
bool is_report_page(std::string_view start);

/// A report, built as HTML and as Markdown at once. Every string given to it stays text.
class Document {
public:
  explicit Document(std::string title);

  void heading(std::string_view words, int level = 2);
  void paragraph(std::string_view words);
  void warning(std::string_view words);
  void table(const Table &table);
  void figures(const std::vector<Figure> &figures);

  /// To a file beside this one, whose name is safe as it is.
  void link(std::string_view words, std::string_view file_name);

  [[nodiscard]] std::string html() const { return html_page(PageWriter::report, m_title, m_html); }

  /// Markdown cannot hold pictures, so it links to those in `svg_folder`, unless that is empty.
  [[nodiscard]] std::string markdown(const std::string &svg_folder) const;
  [[nodiscard]] const std::vector<Figure> &all_figures() const { return m_figures; }

private:
  std::string m_title;
  std::string m_html;
  std::vector<Figure> m_figures;
  std::vector<std::string> m_markdown_between_figures{1};
};

} // namespace residency::report
