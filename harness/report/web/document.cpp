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

std::string link_html(const Link &link) {
  const std::string words = html_text(link.words);
  return link.address.empty() ? words
                              : text("<a href=\"{}\">{}</a>", html_text(link.address), words);
}

} // namespace

std::vector<Link> with_links(std::string_view words) {
  constexpr std::string_view in_an_address =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~:/?#@&=+%";
  std::vector<Link> parts;
  while (!words.empty()) {
    const std::size_t start =
        std::min({words.find("https://"), words.find("http://"), words.size()});
    parts.push_back({std::string{words.substr(0, start)}});
    words.remove_prefix(start);
    std::string_view address = words.substr(0, words.find_first_not_of(in_an_address));
    address = address.substr(0, address.find_last_not_of(".:?") + 1); // These end a sentence.
    parts.push_back({std::string{address}, std::string{address}});
    words.remove_prefix(address.size());
  }
  return parts;
}

std::string navigation_html(const std::vector<Link> &links) {
  std::vector<std::string> anchors(links.size());
  std::ranges::transform(links, anchors.begin(), link_html);
  return links.empty() ? "" : text("<nav>{}</nav>\n", joined(anchors, "\n"));
}

std::string script_elements(std::string_view id, std::string_view json,
                            std::initializer_list<std::string_view> scripts) {
  std::string code;
  for (const std::string_view name : scripts) {
    code += asset(name);
  }
  // A name from a file must not be able to end the element.
  return text("<script id=\"{}\" type=\"application/json\">{}</script>\n<script "
              "type=\"module\">\n{}</script>\n",
              id, joined(split(json, '<'), "\\u003c"), code);
}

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

Document::Document(std::string title, std::vector<Link> navigation)
    : m_title(std::move(title)), m_navigation(std::move(navigation)) {
  heading(m_title, 1);
}

std::string Document::html(PageWriter writer) const {
  return html_page(writer, m_title, navigation_html(m_navigation) + m_html);
}

void Document::page_heading(std::string_view words, std::string_view anchor, int level) {
  const std::string id = anchor.empty() ? "" : file_name_part(anchor);
  if (!id.empty()) {
    m_navigation.push_back({std::string{anchor}, '#' + id});
  }
  m_html += text("<h{0}{1}>{2}</h{0}>\n", level, id.empty() ? "" : text(" id=\"{}\"", id),
                 html_text(words));
}

void Document::heading(std::string_view words, int level, std::string_view anchor) {
  page_heading(words, anchor, level);
  m_markdown_between_figures.back() +=
      text("{} {}\n\n", std::string(level, '#'), markdown_text(words));
}

void Document::paragraph(const std::vector<Link> &parts) {
  std::string &markdown = m_markdown_between_figures.back();
  m_html += "<p>";
  for (const Link &part : parts) {
    const std::string words = markdown_text(part.words);
    m_html += link_html(part);
    markdown += part.address.empty() ? words : text("[{}]({})", words, part.address);
  }
  m_html += "</p>\n";
  markdown += "\n\n";
}

void Document::list(const std::vector<std::string> &items) {
  m_html += "<ul>\n";
  for (const std::string &item : items) {
    m_html += text("<li>{}</li>\n", html_text(item));
    m_markdown_between_figures.back() += text("- {}\n", markdown_text(item));
  }
  m_html += "</ul>\n";
  m_markdown_between_figures.back() += '\n';
}

void Document::definitions(
    const std::vector<std::pair<std::string, std::string>> &meaning_by_term) {
  m_html += "<dl>\n";
  for (const auto &[term, meaning] : meaning_by_term) {
    m_html += text("<div><dt>{}</dt> <dd>{}</dd></div>\n", html_text(term), html_text(meaning));
    m_markdown_between_figures.back() +=
        text("- **{}**: {}\n", markdown_text(term), markdown_text(meaning));
  }
  m_html += "</dl>\n";
  m_markdown_between_figures.back() += '\n';
}

void Document::paragraph(std::string_view words) {
  m_html += text("<p>{}</p>\n", html_text(words));
  m_markdown_between_figures.back() += text("{}\n\n", markdown_text(words));
}

void Document::warning(std::string_view words) {
  m_html += text("<p class=\"warning\">{}</p>\n", html_text(words));
  m_markdown_between_figures.back() += text("**{}**\n\n", markdown_text(words));
}

void Document::table_in_each_form(const Table &for_html, const Table &for_markdown) {
  m_html += for_html.html();
  m_markdown_between_figures.back() += for_markdown.markdown() + '\n';
}

void Document::folded_table(std::string_view summary, const Table &table) {
  m_html += text("<details><summary>{}</summary>\n", html_text(summary));
  this->table(table);
  m_html += "</details>\n";
}

void Document::figures(const std::vector<Figure> &figures) {
  m_html += "<div class=\"plots\">\n";
  for (const Figure &figure : figures) {
    const std::string caption =
        figure.note.empty() ? "" : text("<figcaption>{}</figcaption>", html_text(figure.note));
    m_html += text("<figure>{}{}</figure>\n", figure.svg(false), caption);
    m_figures.push_back(figure);
    m_markdown_between_figures.push_back(figure.note.empty() ? ""
                                                             : markdown_text(figure.note) + "\n\n");
  }
  m_html += "</div>\n";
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
