#include "analysis/consistency.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/archive.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <map>

namespace residency {
namespace {

namespace fs = std::filesystem;

void require_publishable(const std::vector<NamedResult> &results) {
  for (const auto &[path, result] : results) {
    if (const std::string reason = why_not_publishable(result); !reason.empty()) {
      throw InputError(text("{} cannot be published: {}", printable(path), reason));
    }
  }
}

std::vector<NamedResult> published_in(const std::string &folder) {
  std::vector<std::string> vendor_folders;
  for (const std::string_view vendor : names_of(Vendor{})) {
    std::vector<std::string> ignored;
    if (const fs::path path = fs::path{folder} / vendor; !files_under(path, ignored).empty()) {
      vendor_folders.push_back(path);
    }
  }
  return read_results(vendor_folders);
}

/// The name that is free, or that already holds exactly this.
std::string place_for(const fs::path &wanted, const std::string &contents,
                      const std::map<std::string, std::string> &planned) {
  for (int run = 1;; ++run) {
    const std::string path =
        run == 1 ? wanted : fs::path{wanted}.replace_extension(text(".{}.json", run));
    if (const auto other = planned.find(path); other != planned.end()) {
      if (other->second == contents) {
        return path;
      }
    } else if (!fs::exists(fs::symlink_status(path)) ||
               (fs::file_size(path) == contents.size() &&
                read_bytes(path, contents.size()) == contents)) {
      return path;
    }
  }
}

} // namespace

Exit run_publish(Command &command) {
  std::vector<std::string> inputs;
  std::string folder = "results";
  bool only_check = false;
  command.words("results", "RESULT", inputs,
                "Result files to add. With none, only the index is made afresh");
  command.word("--into", "DIR", folder, "The folder of published results (default: results)");
  command.flag("--check", only_check,
               "Write nothing. Exit with status 1 if the index is out of date");
  command.parse();

  // Everything is checked before anything is written.
  const std::vector<NamedResult> results = read_results(inputs);
  require_publishable(results);
  if (results.empty() && !fs::is_directory(folder)) {
    throw InputError(
        text("there is no folder {}. Give a result to publish, or name the folder with --into",
             printable(folder)));
  }
  require_publishable(published_in(folder));
  std::map<std::string, std::string> files;
  for (const NamedResult &named : results) {
    std::string contents = archive_text(named.result);
    const std::string path =
        place_for(fs::path{folder} / archive_path(named.result), contents, files);
    files.emplace(path, std::move(contents));
  }

  std::vector<std::string> written;
  for (const auto &[path, contents] : files) {
    if (fs::exists(path)) {
      print_aside(text("{} already holds this result.\n", path));
    } else if (!only_check) {
      fs::create_directories(fs::path{path}.parent_path());
      write_atomically(path, contents, IfExists::refuse);
      written.push_back(path);
    }
  }
  const std::string index = fs::path{folder} / "README.md";
  const std::string readme = fs::exists(index) ? read_text(index, 64 * mebibyte) : "";
  const std::string fresh = with_index(readme, published_in(folder), folder);
  if (only_check) {
    const bool is_current = fresh == readme || !results.empty();
    print(command.wants_json()
              ? indented_json({{"ok", is_current}})
              : text("{}\n", is_current ? "All checks pass."
                                        : "The index is out of date. Run `residency publish`."));
    return is_current ? Exit::done : Exit::check_failed;
  }
  write_atomically(index, fresh);
  written.push_back(index);
  report_written(written, command);
  return Exit::done;
}

} // namespace residency
