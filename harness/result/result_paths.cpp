#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency::inline result {

std::vector<std::string> results_under(const std::string &folder) {
  std::vector<std::string> problems;
  std::vector<std::string> files = files_under(folder, problems);
  if (!problems.empty()) {
    throw InputError(problems.front());
  }
  std::erase_if(files, [](const std::string &file) {
    const std::string name = lower_case(std::filesystem::path{file}.filename().string());
    // Hidden files are an editor's or a file system's: macOS leaves "._NAME.json" beside each.
    return name.starts_with('.') || !name.ends_with(".json") || name.ends_with("schema.json") ||
           name.ends_with("architecture.json");
  });
  return files;
}

std::vector<std::string> result_paths(const std::vector<std::string> &inputs) {
  std::vector<std::string> paths;
  for (const std::string &input : inputs) {
    const std::vector<std::string> files =
        std::filesystem::is_directory(input) ? results_under(input) : std::vector{input};
    if (files.empty()) {
      throw InputError(text("{} holds no result files", printable(input)));
    }
    paths.insert(paths.end(), files.begin(), files.end());
  }
  return paths;
}

std::vector<NamedResult> read_results(const std::vector<std::string> &inputs) {
  const std::vector<std::string> paths = result_paths(inputs);
  std::vector<NamedResult> results(paths.size());
  for_each_index(paths.size(), [&](std::size_t index) {
    results[index] = {paths[index], read_result(paths[index])};
  });
  return results;
}

} // namespace residency::inline result
