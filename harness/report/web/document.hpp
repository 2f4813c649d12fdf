#pragma once

#include "report/text/table.hpp"
#include "report/web/svg.hpp"
#include "util/names.hpp"

#include <array>
#include <string>
#include <vector>

namespace residency::report {

/// The subcommand that writes a page. The page names it, so that it replaces only its own.
enum class PageWriter { report, predict, profile };
constexpr auto names_of(PageWriter /*tag*/) {
  return std::to_array<std::string_view>({"report", "predict", "profile"});
}

/// Words that lead somewhere, unless the address is empty.
struct Link {
  std::string words;
  std::string address{};
};

/// The words, with each web address in them as a link.
std::vector<Link> with_links(std::string_view words);

/// A row of links, for the top of a page.
std::string navigation_html(const std::vector<Link> &links);

/// JSON in an element with this ID, and these scripts from the assets, which share one scope.
std::string script_elements(std::string_view id, std::string_view json,
                            std::initializer_list<std::string_view> scripts);

/// A self-contained page. `body` is HTML, and `title` is text.
std::string html_page(PageWriter writer, std::string_view title, std::string_view body);

/// Whether a file that starts like this is a page by `report`.
bool is_report_page(std::string_view start);

/// A report, built as HTML and as Markdown at once. Every string given to it stays text.
class Document {
public:
  explicit Document(std::string title, std::vector<Link> navigation = {});

  /// With an anchor, the navigation at the top links to it under that word.
  void heading(std::string_view words, int level = 2, std::string_view anchor = "");
  void paragraph(std::string_view words);
  void paragraph(const std::vector<Link> &parts);
  void warning(std::string_view words);
  void list(const std::vector<std::string> &items);
  void definitions(const std::vector<std::pair<std::string, std::string>> &meaning_by_term);
  void table(const Table &table) { table_in_each_form(table, table); }
  void table_in_each_form(const Table &for_html, const Table &for_markdown);

  /// In HTML it stays folded until the reader opens it.
  void folded_table(std::string_view summary, const Table &table);
  void figures(const std::vector<Figure> &figures);

  /// What only a page can hold, and its heading. The markup alone is not text, and is taken as it
  /// is.
  void page_heading(std::string_view words, std::string_view anchor, int level = 2);
  void markup(std::string_view html) { m_html += html; }

  [[nodiscard]] std::string html(PageWriter writer = PageWriter::report) const;

  /// Markdown cannot hold pictures, so it links to those in `svg_folder`, unless that is empty.
  [[nodiscard]] std::string markdown(const std::string &svg_folder) const;
  [[nodiscard]] const std::vector<Figure> &all_figures() const { return m_figures; }

private:
  std::string m_title;
  std::vector<Link> m_navigation;
  std::string m_html;
  std::vector<Figure> m_figures;
  std::vector<std::string> m_markdown_between_figures{1};
};

} // namespace residency::report
