#include "model/calculator.hpp"

#include "hardware/targets.hpp"
#include "util/find_named.hpp"
#include "util/rounding.hpp"

#include <algorithm>

namespace residency {
namespace {

/// Major 0 for anything but a known AMD target, which no other calculator covers.
Isa isa_of(const Architecture &architecture) {
  return find_target(architecture.target) ? Isa::parse(architecture.target.c_str()) : Isa{};
}

bool model(const Chip & /*chip*/, Architecture & /*believed*/) { return true; }

bool llvm_22(const Chip & /*chip*/, Architecture &believed) {
  const Isa isa = isa_of(believed);
  // Its gfx8 and gfx9 table steps at 80, 88 and 100, which is the file divided by the bare count.
  believed.sgpr_granule = isa.major >= 8 ? 1 : 8;
  believed.sgpr_reserve = 0;
  believed.lds_granule = 1;
  believed.lds_per_cu = isa.major == 6 ? believed.lds_per_block : believed.lds_per_cu;
  return isa.major != 0;
}

/// Its gfx6 and gfx7 table ends at five waves.
int llvm_22_sgprs(const Architecture &believed, int sgprs) {
  return std::min(sgprs, round_down(believed.sgprs_per_simd / 5, believed.sgpr_granule));
}

bool hip_6(const Chip & /*chip*/, Architecture &believed) {
  const Isa isa = isa_of(believed);
  believed.waves_per_simd = isa.major >= 10 ? 16 : 8;
  if (isa.major == 10) { // COMGR's table has the wrong file.
    believed.vgprs_per_simd = 256 * 32 / believed.wave_size;
    believed.vgpr_granule = 8 * 32 / believed.wave_size;
  }
  believed.sgpr_reserve = 0;
  believed.lds_per_cu = believed.lds_per_block; // One CU's, even in WGP mode.
  believed.lds_granule = 1;
  believed.barriers_per_cu = 0;
  return isa.major >= 8;
}

bool mesa(const Chip &chip, Architecture &believed) {
  const Isa isa = isa_of(believed);
  believed.sgpr_reserve = 0;
  if (isa.is(8, 0, 3) && chip.name != "mi8") { // Polaris. The MI8 is Fiji.
    believed.waves_per_simd = 8;
  }
  return isa.major != 0 && isa.agpr_file() != AgprFile::unified && !isa.is_gfx125x();
}

bool mesa_2019(const Chip & /*chip*/, Architecture &believed) {
  const Isa isa = isa_of(believed);
  believed.sgpr_granule = 8;
  believed.sgpr_reserve = 0;
  believed.forced_sgprs = 0;
  believed.lds_per_cu = 0;
  believed.barriers_per_cu = 0;
  return isa.major != 0 && isa.major < 10 && isa.agpr_file() != AgprFile::unified;
}

int mesa_2019_sgprs(const Architecture & /*believed*/, int sgprs) { return sgprs + 2; }

bool triton(const Chip & /*chip*/, Architecture &believed) {
  believed.sgprs_per_simd = 0;
  believed.lds_granule = 1;
  believed.barriers_per_cu = 0;
  return isa_of(believed).agpr_file() == AgprFile::unified;
}

/// It knows nothing of waves or SIMDs, so each thread is a wave on a single SIMD.
bool cycles(const Chip & /*chip*/, Architecture &believed) {
  const bool covered = isa_of(believed).major != 0;
  believed = {.target = believed.target,
              .unit = believed.unit,
              .wave_size = 1,
              .simds_per_cu = 1,
              .waves_per_simd = 1 << 20,
              .vgprs_per_simd = 65536,
              .vgprs_per_wave = 255,
              .barriers_per_cu = 64,
              .every_block_takes_a_barrier = true};
  return covered;
}

constexpr auto calculators = std::to_array<Calculator>({
    {"model", "residency's own", model},
    {"llvm-22", "LLVM 22, as in its kernel-resource-usage remarks", llvm_22, llvm_22_sgprs},
    {"hip-6", "HIP's occupancy call, from 5.7 to July 2026", hip_6},
    {"mesa", "Mesa's ACO compiler in 2026", mesa},
    {"mesa-2019", "Mesa's ACO compiler before October 2019", mesa_2019, mesa_2019_sgprs},
    {"triton", "the occ.sh script of AMD's Triton fork", triton},
    {"cycles", "the HIP launch-bounds rule of Blender Cycles", cycles},
});

} // namespace

std::span<const Calculator> all_calculators() { return calculators; }
const Calculator &the_model() { return calculators.front(); }

const Calculator &calculator_named(std::string_view name) {
  return find_named(all_calculators(), name, "calculator");
}

Estimator Estimator::of_model(const Chip &chip, Mode mode) {
  return {the_model(), in_mode(chip.architecture, mode)};
}

std::optional<Estimator> Estimator::of(const Calculator &calculator, const Chip &chip, Mode mode) {
  Estimator estimator{calculator, in_mode(chip.architecture, mode)};
  return calculator.adapt(chip, estimator.m_believed) ? std::optional{estimator} : std::nullopt;
}

Kernel Estimator::as_counted(Kernel kernel) const {
  if (m_calculator->counted_sgprs != nullptr) {
    kernel.sgprs = m_calculator->counted_sgprs(m_believed, kernel.sgprs);
  }
  return kernel;
}

Occupancy Estimator::operator()(const Kernel &kernel) const {
  Occupancy occupancy = fit(m_believed, as_counted(kernel));
  if (!is_model()) {
    occupancy.waves_per_block = divide_up(kernel.block, m_actual.wave_size);
    occupancy.simds_per_cu = m_actual.simds_per_cu;
    occupancy.blocks_per_cu_min = occupancy.blocks_per_cu; // None of them has a placement range.
  }
  return occupancy;
}

std::string Estimator::why_unlaunchable(const Kernel &kernel) const {
  return m_believed.wave_size == m_actual.wave_size || (*this)(kernel).bound(Resource::vgprs) > 0
             ? residency::why_unlaunchable(m_believed, as_counted(kernel))
             : "the block needs more registers than this calculator allows";
}

std::vector<std::string> Estimator::doubts(const Kernel &kernel) const {
  return is_model() ? doubts_about(m_actual, kernel) : std::vector<std::string>{};
}

int compiler_waves_per_simd(const Occupancy &occupancy) {
  const int blocks = std::min({occupancy.bound(Resource::waves), occupancy.bound(Resource::lds),
                               occupancy.bound(Resource::barriers)});
  return std::min(occupancy.register_waves_per_simd,
                  divide_up(blocks * occupancy.waves_per_block, occupancy.simds_per_cu));
}

} // namespace residency
