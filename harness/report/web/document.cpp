#include "report/web/document.hpp"

#include "report/web/assets.hpp"
#include "util/escape.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::report {

namespace {

constexpr std::string_view page_start =
    "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n";

std::string generator_tag(PageWriter writer) {
  return text("<meta name=\"generator\" content=\"residency {}\">\n", name_of(writer));
}

} // namespace

std::string html_page(PageWriter writer, std::string_view title, std::string_view body) {
  return text("{}{}<title>{}</title>\n<style>\n{}{}</style>\n</head>\n<body>\n{}</body>\n</html>\n",
              page_start, generator_tag(writer), html_text(title), asset("page.css"),
              asset("plot.css"), body);
}

bool is_report_page(std::string_view start) {
  // Version 0.1.0 named no generator, so its pages are known by their titles.
  const auto after_page_start = std::to_array<std::string>(
      {generator_tag(PageWriter::report), "<title>Residency on ", "<title>GPU residency</title>",
       "<title>Occupancy calculator</title>"});
  return start.starts_with(page_start) &&
         std::ranges::any_of(after_page_start, [&](const std::string &next) {
           return start.substr(page_start.size()).starts_with(next);
         });
}

Document::Document(std::string title) : m_title(std::move(title)) { heading(m_title, 1); }

void Document::heading(std::string_view words, int level) {
  m_html += text("<h{0}>{1}</h{0}>\n", level, html_text(words));
  m_markdown_between_figures.back() +=
      text("{} {}\n\n", std::string(level, '#'), markdown_text(words));
}

void Document::paragraph(std::string_view words) {
  m_html += text("<p>{}</p>\n", html_text(words));
  m_markdown_between_figures.back() += text("{}\n\n", markdown_text(words));
}

void Document::warning(std::string_view words) {
  m_html += text("<p class=\"warning\">{}</p>\n", html_text(words));
  m_markdown_between_figures.back() += text("**{}**\n\n", markdown_text(words));
}

void Document::table(const Table &table) {
  m_html += table.html();
  m_markdown_between_figures.back() += table.markdown() + '\n';
}

void Document::figures(const std::vector<Figure> &figures) {
  m_html += "<div class=\"plots\">\n";
  for (const Figure &figure : figures) {
    m_html += figure.svg(false);
    m_figures.push_back(figure);
    m_markdown_between_figures.emplace_back();
  }
  m_html += "</div>\n";
}

void Document::link(std::string_view words, std::string_view file_name) {
  m_html += text("<p><a href=\"{}\">{}</a></p>\n", file_name, html_text(words));
  m_markdown_between_figures.back() += text("[{}]({})\n\n", markdown_text(words), file_name);
}

std::string Document::markdown(const std::string &svg_folder) const {
  std::string result = m_markdown_between_figures.front();
  for (std::size_t index = 0; index < m_figures.size(); ++index) {
    const Figure &figure = m_figures[index];
    result += svg_folder.empty() ? ""
                                 : text("![{}]({}/{}.svg)\n\n", markdown_text(figure.title),
                                        link_target(svg_folder), figure.name);
    result += m_markdown_between_figures[index + 1];
  }
  return result;
}

} // namespace residency::report
