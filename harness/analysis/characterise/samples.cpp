#include "analysis/characterise/samples.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

Role role_of(const Kernel &kernel, const Kernel &plainest) {
  const bool more_vgprs = kernel.vgprs > plainest.vgprs;
  // Probes with AGPRs may come from hipRTC, whose compiler can need one more step of SGPRs.
  const bool more_sgprs =
      kernel.sgprs > plainest.sgprs + (kernel.agprs > 0 ? descriptor_sgpr_granule : 0);
  const bool more_registers = more_vgprs || kernel.agprs > 0;
  if (kernel.mode != Mode{} || (more_sgprs && more_registers) ||
      (kernel.lds_bytes > 0 && (more_sgprs || more_registers))) {
    return Role::check;
  }
  if (more_registers) {
    return kernel.agprs > 0 ? Role::agprs : Role::vgprs;
  }
  if (more_sgprs) {
    return Role::sgprs;
  }
  return kernel.lds_bytes > 0 ? Role::lds : Role::plain;
}

} // namespace

int Sample::most_blocks() const {
  if (blocks_per_cu) {
    return blocks_per_cu->most;
  }
  return std::min(divide_up(waves / waves_per_block, cus), max_block_threads);
}

int Sample::least_blocks() const {
  return blocks_per_cu ? blocks_per_cu->least : waves / waves_per_block / cus;
}

std::vector<Sample> samples_in(const Result &result) {
  std::vector<Sample> samples;
  Kernel plainest{.vgprs = max_register_count, .sgprs = max_register_count};
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    const Point &point = result.points[index];
    std::optional<Evidence> seen = evidence_of(point, result.device, result.settings);
    if (!seen || point.request.probe != Probe::census || (seen->waves > 0 && !seen->saturated)) {
      continue;
    }
    if (result.device.topology.empty()) {
      seen->waves_per_engine = {seen->waves, seen->waves};
    }
    plainest.vgprs = std::min(plainest.vgprs, point.request.kernel.vgprs);
    plainest.sgprs = std::min(plainest.sgprs, point.request.kernel.sgprs);
    samples.push_back({*seen, index});
  }
  for (Sample &seen : samples) {
    seen.role = role_of(seen.request.kernel, plainest);
  }
  return samples;
}

std::vector<const Sample *> SampleSet::with_role(Role role) const {
  std::vector<const Sample *> found;
  for (const Sample &seen : all) {
    if (seen.role == role && may_fit_with(seen.waves_per_block) &&
        seen.request.kernel.block <= threads_per_block) {
      found.push_back(&seen);
    }
  }
  return found;
}

bool explains(const Chip &chip, const Sample &seen) {
  const Occupancy occupancy = occupancy_of(chip.architecture, seen.request.kernel);
  return verdict_of(seen, chip, occupancy.blocks_per_cu, occupancy) != Verdict::wrong;
}

} // namespace residency::analysis
