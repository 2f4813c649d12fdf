#include "import/profile/rocprofv3_records.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::imports {
namespace {

bool is_count(std::optional<long long> registers) {
  return registers && *registers >= 0 && *registers <= max_register_count;
}

std::optional<int> as_count(std::optional<long long> registers) {
  return is_count(registers) ? std::optional<int>{registers} : std::nullopt;
}

/// In ROCm 6.2 a misplaced bracket spoils them all, and makes most wrap round to about 2^32.
bool has_spoiled_accumulators(const ProcessRecords &process) {
  return std::ranges::any_of(process.symbols, [](const auto &entry) {
    return entry.second.accumulators && !is_count(entry.second.accumulators);
  });
}

} // namespace

void add_launches(const LaunchGroups &by_handle, const ProcessRecords &process,
                  const std::string &file, Recording &recording) {
  const bool is_spoiled = has_spoiled_accumulators(process);
  for (const auto &[handles, totals] : by_handle) {
    const auto found = process.symbols.find(handles.kernel);
    if (found == process.symbols.end()) {
      throw InputError(
          text("{} has launches of kernel {}, and no record of that kernel", file, handles.kernel));
    }
    const KernelSymbol &symbol = found->second;
    GroupKey key = handles;
    key.kernel =
        recording.names.number_of(symbol.name.empty() ? symbol.symbol : symbol.name, symbol.symbol);
    key.shape.vgprs = as_count(symbol.vgprs);
    key.shape.accumulators = is_spoiled ? std::nullopt : as_count(symbol.accumulators);
    key.shape.sgprs = as_count(symbol.sgprs);
    if (const auto agent = process.agents.find(handles.gpu); agent != process.agents.end()) {
      key.gpu = agent->second.id.value_or(handles.gpu);
    }
    recording.groups[key].add(totals);
  }
  for (auto [handle, gpu] : process.agents) {
    gpu.id = gpu.id.value_or(handle);
    recording.gpus.push_back(gpu);
  }
}

void add_topology(const JsonValue &agent, RecordedGpu &gpu) {
  gpu.cus = agent.number_if_any("cu_count", 0, max_chip_cus);
  gpu.engines = agent.number_if_any("num_shader_banks", 0, max_chip_cus);
  gpu.dies = agent.number_if_any("num_xcc", 0, max_chip_cus);
}

} // namespace residency::imports
