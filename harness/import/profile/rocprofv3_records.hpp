#pragma once

#include "import/profile/recording.hpp"
#include "util/json_input.hpp"

// What rocprofv3's JSON and its database have in common.
namespace residency::imports {

struct KernelSymbol {
  std::string name;
  std::string symbol;
  std::optional<long long> vgprs;
  std::optional<long long> accumulators;
  std::optional<long long> sgprs;
};

/// One process, whose launches name kernels and agents by the profiler's own handles.
struct ProcessRecords {
  std::unordered_map<long long, KernelSymbol> symbols;
  std::unordered_map<long long, RecordedGpu> agents;
};

/// Puts names and registers in the place of handles. Throws InputError, naming `file`.
void add_launches(const LaunchGroups &by_handle, const ProcessRecords &process,
                  const std::string &file, Recording &recording);

/// Adds the counts of CUs, engines and dies that an agent's record has.
void add_topology(const JsonValue &agent, RecordedGpu &gpu);

} // namespace residency::imports
