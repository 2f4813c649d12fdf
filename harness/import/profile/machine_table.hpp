#pragma once

#include "import/profile/recorded_gpu.hpp"

namespace residency::imports {

/// What is taken from rocprofv3's `agent_info.csv` or rocprofiler-compute's `sysinfo.csv`.
struct MachineTable {
  std::vector<RecordedGpu> gpus;

  /// rocprofiler-compute prints rocprofv3's figures under older headings, and does not say so.
  bool may_hide_rocprofv3 = false;
};

/// Throws InputError.
MachineTable read_machine_table(const std::string &path);

} // namespace residency::imports
