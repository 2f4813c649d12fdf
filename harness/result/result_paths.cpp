#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <set>

namespace residency::inline result {
namespace {

namespace fs = std::filesystem;

/// A file, and which of the inputs led to it.
struct Found {
  std::string path;
  std::size_t input = 0;
  std::optional<Result> result{}; ///< Absent for an architecture file.
};

std::vector<std::string> json_files_under(const std::string &folder) {
  std::vector<std::string> problems;
  std::vector<std::string> files = files_under(folder, problems);
  if (!problems.empty()) {
    throw InputError(problems.front());
  }
  std::erase_if(files, [](const std::string &file) {
    const std::string name = lower_case(fs::path{file}.filename().string());
    // Hidden files are an editor's or a file system's: macOS leaves "._NAME.json" beside each.
    return name.starts_with('.') || !name.ends_with(".json") || name.ends_with("schema.json") ||
           name.ends_with("architecture.json");
  });
  return files;
}

/// `may_name_architectures` lets an input be an architecture file. A folder may always hold some.
std::vector<Found> read_all(const std::vector<std::string> &inputs, bool may_name_architectures) {
  std::vector<Found> files;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const std::string &input = inputs[index];
    for (std::string &path :
         fs::is_directory(input) ? json_files_under(input) : std::vector{input}) {
      files.push_back({std::move(path), index});
    }
  }
  for_each_index(files.size(), [&](std::size_t index) {
    Found &file = files[index];
    try {
      file.result = read_result(file.path);
    } catch (const IsArchitectureFile &) {
      if (!may_name_architectures && file.path == inputs[file.input]) {
        throw;
      }
    }
  });
  return files;
}

Holdings holdings_of(std::vector<Found> files) {
  Holdings holdings;
  for (Found &file : files) {
    if (file.result) {
      holdings.results.push_back({std::move(file.path), *std::move(file.result)});
    } else {
      holdings.architecture_files.push_back(std::move(file.path));
    }
  }
  return holdings;
}

} // namespace

Holdings read_holdings(const std::vector<std::string> &inputs) {
  return holdings_of(read_all(inputs, /*may_name_architectures=*/true));
}

std::vector<NamedResult> read_results(const std::vector<std::string> &inputs) {
  std::vector<Found> files = read_all(inputs, /*may_name_architectures=*/false);
  std::vector<bool> has_result(inputs.size());
  for (const Found &file : files) {
    has_result[file.input] = has_result[file.input] || file.result;
  }
  if (const auto empty = std::ranges::find(has_result, false); empty != has_result.end()) {
    throw InputError(
        text("{} holds no result files", printable(inputs[empty - has_result.begin()])));
  }
  return holdings_of(std::move(files)).results;
}

std::vector<NamedResult> each_file_once(std::vector<NamedResult> results) {
  std::set<std::string> seen;
  std::erase_if(results, [&](const NamedResult &named) {
    return !seen.insert(destination_of(named.path)).second;
  });
  return results;
}

} // namespace residency::inline result
