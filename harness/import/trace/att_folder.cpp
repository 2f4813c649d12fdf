#include "import/trace/att_folder.hpp"

#include "binary/kernel_pattern.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <filesystem>

namespace residency::imports {
namespace {

namespace fs = std::filesystem;

std::string name_of_file(const std::string &path) {
  return lower_case(fs::path{path}.filename().string());
}

/// "12345_gfx942_code_object_id_3.out" names its target.
std::vector<Chip> targets_of_code_objects(const std::string &trace_path) {
  std::set<std::string> targets;
  for (const std::string &path : files_beside(trace_path, ".out")) {
    const std::string name = name_of_file(path);
    const std::string_view start = std::string_view{name}.substr(0, name.find("_code_object_id_"));
    if (const auto target = find_target(split(start, '_').back())) {
      targets.insert(target->target);
    }
  }
  std::vector<Chip> chips;
  std::ranges::transform(targets, std::back_inserter(chips), chip_named);
  return chips;
}

/// One tool prints a kernel's symbol, perhaps that of its descriptor, and another its name.
std::string plain_name(std::string_view name) {
  return binary::demangled(binary::without_descriptor_ending(name));
}

} // namespace

std::vector<std::string> occupancy_files_under(const std::string &folder) {
  std::vector<std::string> problems;
  std::vector<std::string> files = files_under(folder, problems);
  if (!problems.empty()) {
    throw InputError(problems.front());
  }
  const bool has_raw_traces = std::ranges::any_of(
      files, [](const std::string &file) { return name_of_file(file).ends_with(".att"); });
  std::erase_if(files,
                [](const std::string &file) { return name_of_file(file) != "occupancy.json"; });
  if (files.empty()) {
    throw InputError(text("{} holds no occupancy.json{}", printable(folder),
                          has_raw_traces
                              ? ", only raw traces. rocprofv3 writes one if it finds "
                                "librocprof-trace-decoder.so"
                              : ". `rocprofv3 --att` writes one for each traced launch"));
  }
  std::ranges::stable_sort(files, {}, dispatch_number_of);
  return files;
}

std::optional<long long> dispatch_number_of(const std::string &trace_path) {
  const std::string folder =
      name_of_file(fs::absolute(trace_path).lexically_normal().parent_path());
  const bool is_for_a_launch =
      folder.starts_with("ui_output_") && folder.find("_dispatch_") != std::string::npos;
  return is_for_a_launch ? large_whole_number(split(folder, '_').back()) : std::nullopt;
}

std::vector<std::string> files_beside(const std::string &trace_path, std::string_view ending) {
  std::vector<fs::path> folders{fs::path{trace_path}.parent_path() / "."};
  if (dispatch_number_of(trace_path)) {
    folders.push_back(folders.front() / "..");
  }
  std::vector<std::string> files;
  for (const fs::path &folder : folders) {
    std::error_code unreadable;
    for (const fs::directory_entry &entry : fs::directory_iterator{folder, unreadable}) {
      const std::string name = name_of_file(entry.path());
      if (name.ends_with(ending) && !name.starts_with('.')) {
        files.push_back(entry.path().lexically_normal());
      }
    }
  }
  std::ranges::sort(files);
  return files;
}

Chip gpu_beside(const std::string &trace_path) {
  const std::vector<std::string> tables = files_beside(trace_path, "agent_info.csv");
  const std::vector<Chip> gpus =
      tables.empty() ? targets_of_code_objects(trace_path) : gpus_in_agent_info(tables.front());
  if (gpus.size() == 1) {
    return gpus.front();
  }
  std::vector<std::string> names;
  std::ranges::transform(gpus, std::back_inserter(names), &Chip::name);
  throw InputError(text("{} does not name its GPU{}{}. Say which with --device, such as --device "
                        "mi300x or --device gfx942",
                        printable(trace_path), names.empty() ? "" : ", and the machine had ",
                        joined(names, " and ")));
}

std::set<ReportedLaunch> launches_of(const KernelTrace &kernel_trace,
                                     const std::string &kernel_name,
                                     std::optional<long long> dispatch_number) {
  const bool is_unnamed = kernel_name.empty();
  const std::string wanted = plain_name(kernel_name);
  std::set<ReportedLaunch> of_that_name;
  for (const auto &[name, launches] : kernel_trace) {
    const bool has_that_name = plain_name(name) == wanted;
    for (const auto &[launch, numbers] : launches) {
      if (dispatch_number && numbers.contains(*dispatch_number) && (has_that_name || is_unnamed)) {
        return {launch};
      }
      if (has_that_name || (is_unnamed && kernel_trace.size() == 1)) {
        of_that_name.insert(launch);
      }
    }
  }
  return of_that_name;
}

} // namespace residency::imports
