#include "import/rocprof_tables.hpp"

#include "import/profile/dispatch_table.hpp"
#include "import/profile/machine_table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::imports {
namespace {

Chip chip_in(const RecordedGpu &gpu, const std::string &path) {
  const std::optional<Architecture> architecture = architecture_of(gpu);
  if (!architecture) {
    throw InputError(text("{}: {} is no known target. Name the GPU with --device", printable(path),
                          in_quotes(gpu.target)));
  }
  Chip chip = chip_of(gpu, *architecture);
  // A result keeps the name of a product that the catalogue lacks.
  if (chip.name == architecture->target && !gpu.product.empty()) {
    chip.name = printable(gpu.product);
  }
  return chip;
}

} // namespace

void add_kernel_trace(const std::string &path, KernelTrace &launches) {
  InputStream input{path};
  std::optional<DispatchTable> table = DispatchTable::find(input);
  if (!table) {
    throw InputError(text("{} has no 'Kernel_Name' and 'Workgroup_Size_X' columns", input.name()));
  }
  while (table->next_row()) {
    const LaunchShape shape = table->shape();
    const std::optional<long long> dispatch = table->dispatch_number();
    if (!shape.block || !shape.vgprs || !shape.sgprs || !shape.lds_bytes || !dispatch) {
      table->sheet().fail(
          text(", row {}: it takes Dispatch_Id, VGPR_Count, SGPR_Count and LDS_Block_Size",
               table->sheet().row_number()));
    }
    const ReportedLaunch launch{.block = *shape.block,
                                .vgprs = *shape.vgprs,
                                .accumulators = shape.accumulators,
                                .sgprs = *shape.sgprs,
                                .static_lds_bytes = *shape.lds_bytes};
    launches[printable(table->kernel_name())][launch].insert(*dispatch);
  }
  if (table->sheet().is_cut_off()) {
    table->sheet().fail(" is cut off");
  }
}

std::vector<Chip> gpus_in_agent_info(const std::string &path) {
  std::vector<Chip> chips;
  for (const RecordedGpu &gpu : read_machine_table(path).gpus) {
    const Chip chip = chip_in(gpu, path);
    if (std::ranges::none_of(chips, [&](const Chip &other) { return is_same_kind(chip, other); })) {
      chips.push_back(chip);
    }
  }
  return chips;
}

} // namespace residency::imports
