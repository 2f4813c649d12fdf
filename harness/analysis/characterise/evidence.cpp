#include "analysis/characterise/evidence.hpp"

#include <algorithm>

namespace residency {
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

std::vector<Observation> observations_in(const Result &result) {
  std::vector<Observation> observations;
  Kernel plainest{.vgprs = unlimited, .sgprs = unlimited};
  for (std::size_t index = 0; index < result.points.size(); ++index) {
    const Point &point = result.points[index];
    const Kernel &kernel = point.request.kernel;
    const bool is_full = point.is_sound() && point.saturated;
    if (point.request.probe != Probe::census ||
        !(is_full || point.status == Status::unlaunchable)) {
      continue;
    }
    const int cus = cus_in(result.device, kernel.mode);
    Observation seen{.point = index,
                     .kernel = kernel,
                     .streams = point.request.streams,
                     .waves_per_block = waves_per_block(result.device, kernel),
                     .waves = point.waves,
                     .most_blocks = std::min(divide_up(point.blocks, cus), max_block_threads),
                     .least_blocks = point.blocks / cus,
                     .waves_by_engine = {point.waves}};
    if (const auto &locations = point.locations) {
      seen.most_blocks = locations->blocks_per_cu.max();
      seen.least_blocks = locations->blocks_per_cu.min();
      seen.waves_by_engine = locations->waves_by_engine;
    }
    if (result.device.topology.empty()) {
      seen.waves_by_engine = {point.waves};
    }
    if (seen.waves_by_engine.empty() || !is_full) {
      seen.waves_by_engine = {0};
    }
    plainest.vgprs = std::min(plainest.vgprs, kernel.vgprs);
    plainest.sgprs = std::min(plainest.sgprs, kernel.sgprs);
    observations.push_back(std::move(seen));
  }
  for (Observation &seen : observations) {
    seen.role = role_of(seen.kernel, plainest);
  }
  return observations;
}

int queue_cap(const Chip &chip, const Observation &seen) {
  const int limit = chip.architecture.waves_per_engine_per_queue;
  return limit == 0 ? unlimited
                    : std::min(seen.streams, chip.hardware_queues) *
                          round_down(limit, seen.waves_per_block);
}

bool is_hidden_by_queues(const Chip &chip, const Observation &seen) {
  return std::ranges::min(seen.waves_by_engine) == queue_cap(chip, seen);
}

bool explains(const Chip &chip, const Observation &seen, bool engines_stall) {
  const Occupancy occupancy = seen.kernel.mode == Mode{}
                                  ? fit(chip.architecture, seen.kernel)
                                  : fit(in_mode(chip.architecture, seen.kernel.mode), seen.kernel);
  const int blocks = occupancy.blocks_per_cu;
  const int fullest_engine = std::ranges::max(seen.waves_by_engine);
  if (seen.most_blocks > blocks || fullest_engine > queue_cap(chip, seen)) {
    return false;
  }
  if (is_hidden_by_queues(chip, seen)) {
    return true;
  }
  if (!loads_evenly(seen.waves_per_block, occupancy.simds_per_cu)) {
    const int worst_placed =
        occupancy.register_waves_per_simd / divide_up(seen.waves_per_block, occupancy.simds_per_cu);
    return seen.most_blocks >= std::min(blocks, worst_placed);
  }
  return seen.most_blocks == blocks &&
         (seen.least_blocks == blocks || engines_stall || fullest_engine == queue_cap(chip, seen));
}

} // namespace residency
