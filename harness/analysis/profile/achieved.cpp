#include "analysis/profile/achieved.hpp"

namespace residency::analysis {

std::optional<AchievedWaves> achieved_waves(const imports::CounterTotals &counters,
                                            const Chip &chip) {
  using imports::Counter;
  const Architecture &architecture = chip.architecture;
  const bool is_before_rdna = Isa::parse(architecture.target.c_str()).major < 10;
  const double simds_per_cu = 1.0 * architecture.simds_per_cu / physical_cus_in(architecture.unit);
  // Each die counts its own active cycles, and the profiler adds those up.
  const double device_to_simd =
      chip.cus > 0 ? static_cast<double>(chip.dies) / (chip.cus * architecture.simds_per_cu) : 0;

  struct Formula {
    Counter counter;
    std::string_view name;
    double factor; ///< 0 where it does not apply.
  };
  for (const auto &[counter, name, factor] : std::to_array<Formula>({
           {Counter::waves_per_cu, "MeanOccupancyPerCU", 1 / simds_per_cu},
           {Counter::percent_of_32_waves, "OccupancyPercent", 32 / 100.0 / simds_per_cu},
           {Counter::level_sum, "SQ_LEVEL_WAVES", device_to_simd},
           {Counter::wave_cycles, "SQ_WAVE_CYCLES", (is_before_rdna ? 4 : 1) * device_to_simd},
           {Counter::waves_per_active_simd, "MeanOccupancyPerActiveCU", is_before_rdna ? 1.0 : 0.0},
       })) {
    if (const auto level = counters.level(counter); level && factor > 0) {
      return AchievedWaves{level->mean * factor, level->highest * factor, name};
    }
  }
  return std::nullopt;
}

} // namespace residency::analysis
