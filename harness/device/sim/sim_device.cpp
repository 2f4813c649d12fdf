#include "device/sim/sim_device.hpp"

#include "device/census_host.hpp"
#include "device/cu_mask.hpp"
#include "device/environment.hpp"
#include "device/sim/simulator.hpp"

namespace residency::device {
namespace {

Advertised advertised_by(const Architecture &limits, const FalseClaims &claims) {
  return {claims.threads_per_block.value_or(limits.threads_per_block),
          claims.waves_per_cu.value_or(limits.simds_per_cu * limits.waves_per_simd),
          claims.lds_per_block.value_or(limits.most_lds_bytes().value_or(0)),
          claims.lds_per_cu.value_or(limits.lds_per_cu.value_or(0))};
}

DeviceInfo describe(const SimDescription &description) {
  const FalseClaims &claims = description.behaviour.advertised;
  const Chip &chip = description.chip;
  const Architecture &limits = chip.architecture;
  const bool nvidia = limits.vendor == Vendor::nvidia;
  const int least_sgprs = limits.forced_sgprs != 0 ? limits.forced_sgprs : 32;
  // Any count is possible here, above the least that a real probe needs.
  DeviceInfo info{
      .origin = Origin::simulated,
      .identity = {.id = "sim:" + chip.name,
                   .name = chip.name,
                   .target = limits.target,
                   .vendor = limits.vendor,
                   .unit = limits.unit,
                   .cus = claims.cus.value_or(chip.cus),
                   .wave_size = limits.wave_size,
                   .hardware_queues = claims.hardware_queues.value_or(chip.hardware_queues),
                   .advertised = advertised_by(limits, claims)},
      .software = own_software(Vendor::other),
      .layout = description.layout,
      .vgprs = {nvidia ? least_nvidia_registers : 8, limits.vgprs_per_wave, 4, true},
      .agprs = {0, limits.agpr_file == AgprFile::none ? 0 : limits.vgprs_per_wave, 4, true},
      .sgprs = {std::min(least_sgprs, limits.sgprs_per_wave), limits.sgprs_per_wave, 4, true},
      .has_modes = limits.has_modes};
  info.software.runtime = "simulator";
  info.software.driver = "none";
  info.software.simulation_hash = description.file_hash;
  info.software.compiler = RESIDENCY_HOST_COMPILER;
  return info;
}

class SimDevice final : public Device {
public:
  SimDevice(const SimDescription &description, const std::vector<std::uint32_t> &cu_mask)
      : m_info(describe(description)), m_simulator(description), m_cu_mask(mask_bits(cu_mask)) {
    apply_cu_mask(cu_mask, description.chip.dies, m_info.identity);
    if (!cu_mask.empty()) {
      m_info.identity.hardware_queues = max_streams; // Each masked stream has a queue of its own.
    }
  }

  [[nodiscard]] const DeviceInfo &info() const override { return m_info; }

  Request resolve(const Request &request) override { return within_ranges(m_info, request); }

  int census(const Launch &launch, int quiet_polls) override {
    if (launch.request.beside) {
      return census_of_two(launch, quiet_polls);
    }
    std::vector<CensusArguments> arguments(launch.request.streams);
    for (int stream = 0; stream < launch.request.streams; ++stream) {
      arguments[stream] = m_census.arguments(stream, quiet_polls);
    }
    m_census.arm();
    m_simulator.census(simulated(launch), arguments);
    return m_census.finish();
  }

  Census last_census(bool /*wants_every_detail*/) override {
    const std::size_t waves = m_census.records();
    return {{m_arena->records.waves, waves}, {m_arena->details, waves}};
  }

  CounterTotals counter(const Launch &launch, int sleeps) override {
    CounterTotals totals{};
    m_simulator.counter(simulated(launch),
                        std::vector<CounterArguments>(launch.request.streams,
                                                      {&totals, static_cast<Word>(sleeps)}));
    return totals;
  }

private:
  int census_of_two(const Launch &launch, int quiet_polls) {
    const SimLaunch second = simulated({launch.request.second(), launch.grid});
    m_simulator.require_fit(second);
    m_census.arm(false);
    m_simulator.seat_first(simulated({launch.request, launch.first_grid}),
                           m_census.first_arguments(launch, m_info.identity, quiet_polls));
    if (m_census.is_seated()) {
      m_census.arm();
      m_simulator.census_beside(second, m_census.arguments(1, quiet_polls));
    }
    return m_census.finish();
  }

  [[nodiscard]] SimLaunch simulated(const Launch &launch) const {
    const int queues =
        m_cu_mask.empty() ? m_simulator.description().chip.hardware_queues : max_streams;
    return {launch.request.kernel, launch.grid, queues, m_cu_mask};
  }

  DeviceInfo m_info;
  Simulator m_simulator;
  std::vector<bool> m_cu_mask;
  std::unique_ptr<Arena> m_arena = std::make_unique<Arena>();
  Mailbox m_mailbox{};
  CensusHost m_census{m_arena.get(), &m_mailbox, &m_mailbox};
};

} // namespace

std::unique_ptr<Device> open_simulated_device(const SimDescription &description,
                                              const std::vector<std::uint32_t> &cu_mask) {
  return std::make_unique<SimDevice>(description, cu_mask);
}

} // namespace residency::device
