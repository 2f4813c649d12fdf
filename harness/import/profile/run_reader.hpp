#pragma once

#include "import/profile/recording.hpp"
#include "import/profile/runs.hpp"

namespace residency::imports {

/// Something that is wrong with a file, or was done about it.
struct FileWarning {
  std::string path; ///< Private: it may name a host or a user.
  std::string predicate;

  bool operator==(const FileWarning &) const = default;
};

struct FileRecording {
  std::string path; ///< Of the file that the launches are counted from.
  Recording recording;
};

struct RunRecording {
  /// One, unless the files have no launches, or turn out to be of different programs.
  std::vector<FileRecording> processes;
  std::vector<FileWarning> warnings;
};

/// Tells each file's format from its content. Throws InputError.
RunRecording read_run(const Run &run, const InputStream::OnProgress &on_progress);

} // namespace residency::imports
