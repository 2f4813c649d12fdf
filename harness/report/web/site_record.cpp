#include "report/web/site_record.hpp"

#include "report/web/document.hpp"
#include "util/checksum.hpp"
#include "util/files.hpp"

#include <istream>

namespace residency::report {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view record_start = "<!-- Written with this page:\n";
constexpr std::size_t most_file_bytes = 4096 * mebibyte;

/// No line of an index can lead outside the site.
bool is_name_in_site(std::string_view name) {
  const std::string_view own = name.substr(name.starts_with("data/") ? name.find('/') + 1 : 0);
  return own.find('/') == std::string_view::npos && !own.starts_with('.');
}

/// Version 0.1.0 kept no record, and had only the pages that its index links to.
std::vector<fs::path> linked_pages(const fs::path &folder, std::string_view index) {
  constexpr std::string_view link_start = "<p><a href=\"";
  std::vector<fs::path> pages;
  for (std::string_view line : split(index, '\n')) {
    if (!line.starts_with(link_start)) {
      continue;
    }
    line.remove_prefix(link_start.size());
    const std::string_view name = line.substr(0, line.find('"'));
    if (is_name_in_site(name) && fs::is_regular_file(folder / name) &&
        is_by_report(folder / name)) {
      pages.push_back(folder / name);
    }
  }
  return pages;
}

} // namespace

std::string record_of(const std::map<std::string, std::string> &contents_by_path) {
  std::string record{record_start};
  for (const auto &[path, contents] : contents_by_path) {
    record += text("{} {}\n", checksum_of(contents), path);
  }
  return record + "-->\n";
}

bool is_by_report(const std::string &path) {
  constexpr std::size_t enough_bytes = 1024;
  std::string start(enough_bytes, '\0');
  open_text(path)->read(start.data(), std::ssize(start));
  return is_report_page(start) || is_figure_file(start);
}

std::vector<fs::path> files_of_last_build(const fs::path &folder) {
  const fs::path index_path = folder / "index.html";
  if (!fs::is_regular_file(index_path) || !is_by_report(index_path)) {
    return {};
  }
  const std::string index = read_bytes(index_path, most_file_bytes);
  const std::size_t start = index.rfind(record_start);
  if (start == std::string::npos) {
    return linked_pages(folder, index);
  }
  std::vector<fs::path> files;
  for (const std::string_view line : split(std::string_view{index}.substr(start), '\n')) {
    const auto words = split(line, ' ');
    const fs::path path = folder / words.back();
    if (words.size() == 2 && is_name_in_site(words.back()) && fs::is_regular_file(path) &&
        checksum_of(read_bytes(path, most_file_bytes)) == words.front()) {
      files.push_back(path);
    }
  }
  return files;
}

} // namespace residency::report
