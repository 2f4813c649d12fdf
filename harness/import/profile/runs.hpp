#pragma once

#include <string>
#include <vector>

namespace residency::imports {

struct ProfileFile {
  std::string path;
  std::string machine_table{}; ///< The agent_info.csv or sysinfo.csv that goes with it, or empty.
  bool is_named = false;       ///< By the user, and not found in a folder.
};

/// The files that record one process. A profiler may write the same launches in several formats,
/// and replays a program for each set of counters, so these files must not be added up.
using Run = std::vector<ProfileFile>;

/// By the names that profilers give to their files. Throws InputError.
std::vector<Run> runs_in(const std::vector<std::string> &paths);

} // namespace residency::imports
