#include "analysis/step_tables.hpp"

#include "util/bisect.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

int shown_bound(const Occupancy &occupancy, Resource resource) {
  const int above_slots = occupancy.bound(Resource::waves).value_or(0) + 1;
  return std::min(occupancy.bound(resource).value_or(above_slots), above_slots);
}

Steps steps_of(const Architecture &architecture, Kernel kernel, int Kernel::*amount, int most,
               Resource resource) {
  const auto answer_at = [&](int value) {
    kernel.*amount = value;
    const Occupancy occupancy = occupancy_of(architecture, kernel);
    return std::pair{shown_bound(occupancy, resource), occupancy.blocks_per_cu_min};
  };
  Steps steps;
  for (int first = 0; first <= most; first = steps.back().most + 1) {
    const auto answer = answer_at(first);
    const int last =
        last_that_holds(first, most + 1, [&](int tried) { return answer_at(tried) == answer; });
    steps.push_back({.most = last, .blocks = answer.first, .blocks_min = answer.second});
  }
  return steps;
}

} // namespace

StepTables step_tables_of(const Architecture &architecture) {
  const int most_lds = architecture.most_lds_bytes().value_or(0);
  StepTables tables{
      .lds = steps_of(architecture, {.block = 1}, &Kernel::lds_bytes, most_lds, Resource::lds)};
  for (int first = 1; first <= architecture.threads_per_block; first += architecture.wave_size) {
    const Kernel kernel{
        .block = std::min(first + architecture.wave_size - 1, architecture.threads_per_block)};
    const Occupancy occupancy = occupancy_of(architecture, kernel);
    tables.sizes.push_back({.most_threads = kernel.block,
                            .waves = occupancy.waves_per_block,
                            .blocks_by_slots = shown_bound(occupancy, Resource::waves),
                            .blocks_by_barriers = shown_bound(occupancy, Resource::barriers),
                            .vgprs = steps_of(architecture, kernel, &Kernel::vgprs,
                                              architecture.vgprs_per_wave, Resource::vgprs),
                            .sgprs = steps_of(architecture, kernel, &Kernel::sgprs,
                                              architecture.sgprs_per_wave, Resource::sgprs)});
  }
  return tables;
}

} // namespace residency::analysis
