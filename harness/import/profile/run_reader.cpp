#include "import/profile/run_reader.hpp"

#include "binary/unreadable.hpp"
#include "import/profile/database.hpp"
#include "util/text.hpp"

#include <algorithm>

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
  return "is no profile of kernel launches from rocprof, rocprofiler-compute or PyTorch";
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

} // namespace

RunRecording read_run(const Run &run, const InputStream::OnProgress &on_progress) {
  RunRecording result;
  std::vector<Recording> passes;
  std::size_t best = 0;
  for (const ProfileFile &file : run) {
    if (std::optional<Recording> recording = read_file(file, on_progress, result.warnings)) {
      if (passes.empty() || merit_of(*recording) > merit_of(passes[best])) {
        best = passes.size();
        result.path = file.path;
      }
      passes.push_back(*std::move(recording));
    }
  }
  if (passes.empty()) {
    return result;
  }
  Recording &fullest = passes[best];
  for (const Recording &pass : passes) {
    if (&pass != &fullest) {
      complete_from(pass, fullest);
      fullest.gpus = fullest.gpus.empty() ? pass.gpus : fullest.gpus;
    }
  }
  result.recording = std::move(fullest);
  return result;
}

} // namespace residency::imports
