#include "analysis/characterise/samples.hpp"

#include "hardware/axes.hpp"
#include "result/chip_as_seen.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

Role role_of(const Kernel &kernel, const Kernel &base_probe) {
  const bool more_registers = kernel.vgprs > base_probe.vgprs || kernel.agprs > 0;
  // Probes with AGPRs may come from hipRTC, whose compiler can need one more step of SGPRs.
  const bool more_sgprs =
      kernel.sgprs > base_probe.sgprs + (kernel.agprs > 0 ? descriptor_sgpr_granule : 0);
  const bool has_lds = kernel.lds_bytes > 0;
  if ((more_sgprs && more_registers) || (has_lds && (more_sgprs || more_registers))) {
    return Role::check;
  }
  if (more_registers) {
    return kernel.agprs > 0 ? Role::agprs : Role::vgprs;
  }
  if (more_sgprs) {
    return Role::sgprs;
  }
  return has_lds ? Role::lds : Role::plain;
}

/// Version 1 did not store it. The lightest probe then stands in, which only sorts the points: the
/// fit reckons with every probe's registers.
Kernel base_probe_of(const Result &result) {
  if (result.probes) {
    return result.probes->base;
  }
  Kernel lightest{.vgprs = max_register_count, .sgprs = max_register_count};
  for (const Point &point : result.points) {
    if (point.is_sound()) {
      lightest.vgprs = std::min(lightest.vgprs, point.request.kernel.vgprs);
      lightest.sgprs = std::min(lightest.sgprs, point.request.kernel.sgprs);
    }
  }
  return lightest;
}

void add_engine_loads(const DeviceIdentity &device, Sample &sample) {
  if (const std::optional<Span> engines = sample.waves_per_engine) {
    sample.waves_in_fullest_engine = {engines->most, engines->most};
    sample.most_waves_in_emptiest_engine = engines->least;
    return;
  }
  const int engines = std::max(1, static_cast<int>(device.topology.size()));
  const int block_waves = sample.waves_per_block;
  int most_waves = sample.waves;
  if (sample.blocks_per_cu && !device.topology.empty()) {
    const auto size_of = [](const Engine &engine) { return std::ssize(engine.cus); };
    const long long cus =
        size_of(*std::ranges::max_element(device.topology, {}, size_of)) * sample.cus / device.cus;
    most_waves =
        static_cast<int>(std::min<long long>(most_waves, cus * sample.most_blocks() * block_waves));
  }
  sample.waves_in_fullest_engine = {divide_up(sample.waves / block_waves, engines) * block_waves,
                                    most_waves};
  sample.most_waves_in_emptiest_engine = sample.waves / engines;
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

std::optional<Sample> sample_of(const Result &result, std::size_t point, const Kernel &base_probe) {
  const DeviceIdentity &device = result.device;
  const Request &request = result.points[point].request;
  std::optional<Evidence> seen = evidence_of(result.points[point], device, result.settings);
  if (!seen || request.probe != Probe::census || has_settings(request) || request.beside) {
    return std::nullopt;
  }
  Sample sample{*seen, point, role_of(request.kernel, base_probe)};
  if (sample.blocks_per_cu && !device.topology.empty() && cus_in_topology(device) < device.cus) {
    sample.blocks_per_cu->least = sample.blocks_per_cu->most; // The idle CUs may not exist.
  }
  add_engine_loads(device, sample);
  return sample;
}

std::vector<Sample> samples_in(const Result &result) {
  const Kernel base_probe = base_probe_of(result);
  std::vector<Sample> samples;
  for (std::size_t point = 0; point < result.points.size(); ++point) {
    if (const std::optional<Sample> sample = sample_of(result, point, base_probe)) {
      samples.push_back(*sample);
    }
  }
  return samples;
}

} // namespace residency::analysis
