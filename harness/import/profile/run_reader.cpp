#include "import/profile/run_reader.hpp"

#include "binary/unreadable.hpp"
#include "import/profile/database.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <set>

namespace residency::imports {
namespace {

bool starts_as_json(std::string_view start) {
  const std::string_view rest = trimmed(start.substr(0, 4096));
  const std::string_view second = trimmed(rest.substr(std::min<std::size_t>(1, rest.size())));
  // A log, or a table's title, may start with a bracket too.
  return (rest.starts_with('{') && second.starts_with('"')) ||
         (rest.starts_with('[') && second.starts_with('{'));
}

bool may_be_text(std::string_view start) {
  return start.substr(0, 512).find('\0') == std::string_view::npos;
}

/// What follows the name of a file that is of no format that we read.
std::string why_not_a_profile(std::string_view start) {
  if (start.empty()) {
    return "is empty";
  }
  if (start.starts_with(binary::lfs_pointer_start)) {
    return "is a Git LFS pointer. Fetch the file with `git lfs pull`";
  }
  if (start.starts_with("PK\3\4")) {
    return "is a zip file or a spreadsheet's own format. Unpack it, or save it as CSV";
  }
  return "is no profile of kernel launches from rocprof, rocprofiler-compute or PyTorch. A table "
         "needs the columns Kernel_Name and Workgroup_Size";
}

std::optional<Recording> read_any_format(InputStream &input, const ProfileFile &file) {
  if (input.window().starts_with(Database::first_bytes)) {
    return read_rocpd(input, file.path);
  }
  if (starts_as_json(input.window())) {
    return read_json_profile(input);
  }
  if (!may_be_text(input.window())) {
    return std::nullopt;
  }
  return read_dispatch_table(input, file.machine_table);
}

std::optional<Recording> read_file(const ProfileFile &file,
                                   const InputStream::OnProgress &on_progress,
                                   std::vector<FileWarning> &warnings) {
  InputStream input{file.path, on_progress};
  const std::string if_unknown = why_not_a_profile(input.window());
  std::optional<Recording> recording = read_any_format(input, file);
  const auto warn = [&](std::string predicate) {
    warnings.push_back({file.path, std::move(predicate)});
  };
  if (!recording || recording->groups.empty()) {
    if (recording ? recording->is_cut_off : file.is_named && input.is_cut_off()) {
      warn("is cut off before its first launch");
    } else if (file.is_named) {
      warn(recording ? "has no kernel launches" : if_unknown);
    }
    return std::nullopt;
  }
  if (recording->is_cut_off) {
    warn(text("is cut off, after {}", launches_text(launches_in(recording->groups))));
  }
  std::ranges::for_each(recording->warnings, warn);
  return recording;
}

/// The fullest record of a run is the one whose launches are counted.
auto merit_of(const Recording &recording) {
  long long timed_launches = 0;
  for (const auto &[key, totals] : recording.groups) {
    timed_launches += totals.timed_launches;
  }
  const LdsPart lds_part = recording.groups.begin()->first.shape.lds_part;
  return std::tuple{launches_in(recording.groups), timed_launches, -static_cast<int>(lds_part),
                    -static_cast<int>(recording.format)};
}

using Extents = std::set<std::pair<std::optional<int>, std::optional<long long>>>;

/// Names would not do, since one format may shorten them.
Extents extents_in(const Recording &recording) {
  Extents extents;
  for (const auto &[key, totals] : recording.groups) {
    extents.emplace(key.shape.block, key.shape.grid_blocks);
  }
  return extents;
}

void add_file(FileRecording file, RunRecording &run) {
  for (auto &[path, fuller] : run.processes) {
    const Extents known = extents_in(fuller);
    const Extents offered = extents_in(file.recording);
    const auto is_known = [&](const auto &extent) { return known.contains(extent); };
    if (std::ranges::none_of(offered, is_known)) {
      continue;
    }
    if (!std::ranges::all_of(offered, is_known)) {
      run.warnings.push_back({file.path,
                              "is named as another record of the same run, so launches "
                              "that only it has are left out. Give it by itself to see them"});
    }
    complete_from(file.recording, fuller);
    if (fuller.gpus.empty()) {
      fuller.gpus = file.recording.gpus;
    }
    return;
  }
  run.processes.push_back(std::move(file));
}

} // namespace

RunRecording read_run(const Run &run, const InputStream::OnProgress &on_progress) {
  RunRecording result;
  std::vector<FileRecording> files;
  for (const ProfileFile &file : run) {
    if (std::optional<Recording> recording = read_file(file, on_progress, result.warnings)) {
      files.push_back({file.path, *std::move(recording)});
    }
  }
  std::ranges::stable_sort(files, std::greater{},
                           [](const FileRecording &file) { return merit_of(file.recording); });
  for (FileRecording &file : files) {
    add_file(std::move(file), result);
  }
  return result;
}

} // namespace residency::imports
