#pragma once

#include "import/profile/launch_groups.hpp"
#include "import/profile/recorded_gpu.hpp"
#include "util/input_stream.hpp"
#include "util/names.hpp"

namespace residency::imports {

/// Those that say the most come first.
enum class ProfileFormat { rocpd, rocprofv3_json, rocprof_csv, pytorch };
constexpr auto names_of(ProfileFormat /*tag*/) {
  return std::to_array<std::string_view>(
      {"rocpd database", "rocprofv3 JSON", "rocprof CSV", "PyTorch trace"});
}

/// All that is kept of one file.
struct Recording {
  ProfileFormat format = ProfileFormat::rocprof_csv;
  KernelNames names{};
  LaunchGroups groups{};
  std::vector<RecordedGpu> gpus{};
  std::optional<int> rank{};
  bool has_one_vgpr_count = false;
  bool is_cut_off = false;
  std::vector<std::string> warnings{}; ///< Each follows the file's name, and holds nothing private.
};

// Each reader gives nothing for a file that is not of its format, and throws InputError for one
// that is damaged.

std::optional<Recording> read_dispatch_table(InputStream &input, const std::string &machine_table);
std::optional<Recording> read_json_profile(InputStream &input);
std::optional<Recording> read_rocpd(InputStream &input, const std::string &path);

/// For a second record of the same launches: takes the counters and registers that `recording`
/// lacks. Launches and times are not added again.
void complete_from(const Recording &other_pass, Recording &recording);

} // namespace residency::imports
