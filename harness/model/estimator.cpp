#include "model/estimator.hpp"

#include "util/rounding.hpp"

namespace residency::inline model {
namespace {

Kernel as_counted(const Rule &rule, const Kernel &kernel) {
  return rule.as_counted ? rule.as_counted(kernel) : kernel;
}

} // namespace

Estimator Estimator::of_model(const Chip &chip, Mode mode) {
  return {in_mode(chip.architecture, mode), std::nullopt};
}

Estimator Estimator::of_rule(Rule rule, const Chip &chip, Mode mode) {
  return {in_mode(chip.architecture, mode), std::move(rule)};
}

Occupancy Estimator::by_rule(const Rule &rule, const Kernel &kernel) const {
  // Its blocks are given in the chip's own waves and SIMDs, and with no placement range.
  Occupancy occupancy = occupancy_of(rule.believed, as_counted(rule, kernel));
  occupancy.waves_per_block = divide_up(kernel.block, m_actual.wave_size);
  occupancy.simds_per_cu = m_actual.simds_per_cu;
  occupancy.blocks_per_cu_min = occupancy.blocks_per_cu;
  return occupancy;
}

bool Estimator::is_an_answer(const Occupancy &occupancy) const {
  return !m_rule || !m_rule->fails_without_waves || occupancy.register_waves_per_simd > 0;
}

std::string Estimator::why_unlaunchable(const Kernel &kernel) const {
  if (!m_rule) {
    return model::why_unlaunchable(m_actual, kernel);
  }
  const bool counts_threads = m_rule->believed.wave_size != m_actual.wave_size;
  if (counts_threads && !(*this)(kernel).allows(Resource::vgprs, 1)) {
    return "the block needs more registers than this calculator allows";
  }
  return model::why_unlaunchable(m_rule->believed, as_counted(*m_rule, kernel));
}

std::vector<std::string> Estimator::doubts(const Kernel &kernel) const {
  return m_rule ? std::vector<std::string>{} : doubts_about(m_actual, kernel);
}

} // namespace residency::inline model
