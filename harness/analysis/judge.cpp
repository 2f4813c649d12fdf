#include "analysis/judge.hpp"

#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "model/device_fill.hpp"
#include "model/sharing.hpp"
#include "result/chip_as_seen.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <cmath>

namespace residency::analysis {
namespace {

std::string bare_target(std::string_view target) { return lower_case(without_features(target)); }

/// A file that names no real target may also stand for one that the model has no record of.
bool is_about(const Chip &constants, const DeviceIdentity &device) {
  const std::string own = bare_target(constants.architecture.target);
  const std::string measured = bare_target(device.target);
  return own == measured ||
         (!names_real_hardware(own) && names_real_hardware(measured) && !find_target(measured));
}

/// The device as it was measured. `known` supplies only what the result does not say.
Chip chip_of(const DeviceIdentity &device, Architecture architecture,
             const std::optional<Chip> &known) {
  Chip chip = chip_as_seen(device, std::move(architecture));
  if (!known) {
    return chip;
  }
  chip.name = known->name;
  chip.dealing = known->dealing;
  if (!chip.engines && known->cus == device.cus) {
    chip.engines = known->engines;
    chip.dies = known->dies;
    chip.cus_per_engine = known->cus_per_engine;
  }
  return chip;
}

std::optional<int> first_blocks_of(const Point &point, const DeviceIdentity &device,
                                   const Settings &settings) {
  const auto seen = point.request.beside ? evidence_of(point, device, settings) : std::nullopt;
  return seen ? seen->first_blocks_per_cu : std::nullopt;
}

} // namespace

Judge::Judge(DeviceIdentity device, Settings settings, const std::optional<Chip> &constants)
    : m_device(std::move(device)), m_settings(std::move(settings)) {
  if (const auto record = find_target(m_device.target)) {
    m_built_in = chip_of(m_device, *record, find_device(m_device.name));
  }
  const bool uses_constants = constants && is_about(*constants, m_device);
  if (constants) {
    m_given = {constants->name, constants->architecture.target, uses_constants};
  }
  m_has_record = uses_constants || m_built_in;
  if (uses_constants) {
    m_chip = chip_of(m_device, constants->architecture, constants);
  } else if (m_built_in) {
    m_chip = *m_built_in;
  } else {
    m_chip = chip_of(m_device, {.vendor = m_device.vendor, .unit = m_device.unit}, std::nullopt);
  }
}

const std::optional<Estimator> &Judge::estimator_for(const calculators::Calculator &calculator,
                                                     Mode mode) const {
  const auto [entry, is_new] = m_estimators.try_emplace({&calculator, mode});
  if (!is_new) {
    return entry->second;
  }
  try {
    if (&calculator == &calculators::the_model() && m_has_record) {
      entry->second = Estimator::of_model(m_chip, mode);
    } else if (m_built_in) {
      entry->second = calculator.set_up_for(*m_built_in, mode);
    }
  } catch (const InputError &) {
    entry->second.reset(); // The target has no such mode.
  }
  return entry->second;
}

std::optional<Claim> Judge::claim(const calculators::Calculator &calculator,
                                  const Request &request) const {
  if (!request.beside) {
    return claim_alone(calculator, request.kernel);
  }
  const std::optional<Claim> first = claim_alone(calculators::the_model(), request.kernel);
  if (!first) {
    return std::nullopt;
  }
  const int grid = fixed_grid(m_settings, request).value_or(Settings::max_grid);
  const int by_grid = divide_up(grid, cus_in(m_device, request.kernel.mode));
  const int first_blocks = std::min(static_cast<int>(first->blocks_per_cu), by_grid);
  return claim_beside(calculator, request, first_blocks);
}

std::optional<Claim> Judge::claim_alone(const calculators::Calculator &calculator,
                                        const Kernel &kernel) const {
  const std::optional<Estimator> &estimate = estimator_for(calculator, kernel.mode);
  if (!estimate) {
    return std::nullopt;
  }
  try {
    require_possible(estimate->architecture(), kernel);
  } catch (const InputError &) {
    return std::nullopt;
  }
  const Occupancy occupancy = (*estimate)(kernel);
  if (!estimate->is_an_answer(occupancy)) {
    return std::nullopt;
  }
  return Claim{static_cast<double>(occupancy.blocks_per_cu), occupancy};
}

std::optional<Claim> Judge::claim_beside(const calculators::Calculator &calculator,
                                         const Request &request, int first_blocks) const {
  const calculators::Calculator &model = calculators::the_model();
  const bool are_possible =
      claim_alone(model, request.kernel) && claim_alone(model, request.second().kernel);
  const std::optional<Estimator> &estimate = estimator_for(calculator, request.kernel.mode);
  if (!are_possible || !estimate || !estimate->is_model()) {
    return std::nullopt;
  }
  const Occupancy occupancy = occupancy_beside(
      estimate->architecture(), first_of(request, first_blocks), request.second().kernel);
  return Claim{static_cast<double>(occupancy.blocks_per_cu), occupancy};
}

std::optional<Claim> Judge::claim(const calculators::Calculator &calculator,
                                  const Point &point) const {
  const std::optional<int> first_blocks = first_blocks_of(point, m_device, m_settings);
  return first_blocks ? claim_beside(calculator, point.request, *first_blocks)
                      : claim(calculator, point.request);
}

std::optional<Occupancy> Judge::model_of(const Point &point) const {
  const std::optional<Claim> model = claim(calculators::the_model(), point);
  return model ? model->occupancy : std::nullopt;
}

std::vector<std::string> Judge::doubts_about(const Point &point) const {
  const Request &request = point.request;
  const std::optional<Estimator> &estimate =
      estimator_for(calculators::the_model(), request.kernel.mode);
  const std::optional<Occupancy> model = model_of(point);
  if (!estimate || !model) {
    return {};
  }
  const Architecture &record = estimate->architecture();
  if (const std::optional<int> first_blocks = first_blocks_of(point, m_device, m_settings)) {
    return doubts_beside(record, first_of(request, *first_blocks), request.second().kernel);
  }
  std::vector<std::string> doubts = doubts_above_a_cu(m_chip, request.kernel, *model);
  if (!record.doubts.empty()) {
    std::ranges::copy(estimate->doubts(request.kernel), std::back_inserter(doubts));
  }
  return doubts;
}

std::optional<Occupancy> Judge::model_of(const Request &request) const {
  const std::optional<Claim> model = claim(calculators::the_model(), request);
  return model ? model->occupancy : std::nullopt;
}

std::optional<Claim> Judge::runtime_claim(const Point &point) {
  if (!point.runtime_blocks_per_cu) {
    return std::nullopt;
  }
  return Claim{static_cast<double>(*point.runtime_blocks_per_cu)};
}

std::optional<Trial> Judge::trial_of(const Point &point) const {
  const std::optional<Evidence> seen = evidence_of(point, m_device, m_settings);
  return seen ? std::optional{Trial{*seen, model_of(point)}} : std::nullopt;
}

std::optional<Verdict> Judge::verdict(const Point &point, const Claim &claim) const {
  const std::optional<Trial> trial = trial_of(point);
  return trial ? std::optional{verdict(*trial, claim.blocks_per_cu)} : std::nullopt;
}

long long Judge::device_waves(const Request &request, double blocks_per_cu) const {
  return waves_on_device(shape_of(request, m_device, m_settings), m_chip, blocks_per_cu);
}

long long Judge::comparable_waves(const Point &point, double blocks_per_cu) const {
  if (const TracePeak *trace = point.trace()) {
    return std::llround(blocks_per_cu * waves_per_block(m_device, point.request.kernel) *
                        static_cast<double>(trace->cus.size()));
  }
  const auto seen = point.request.beside ? evidence_of(point, m_device, m_settings) : std::nullopt;
  return seen ? std::llround(blocks_per_cu * seen->waves_per_block * seen->cus)
              : device_waves(point.request, blocks_per_cu);
}

std::string Judge::limiter_text(const Request &request, const Occupancy &occupancy,
                                Vendor words) const {
  if (on_device(m_chip, occupancy, request.beside ? request.second() : request).queue_limited) {
    return "queue";
  }
  return joined(limiter_names(occupancy, words), "+");
}

double Judge::mean_blocks_per_cu(const Request &request, long long waves) const {
  const Kernel &kernel = request.kernel;
  return static_cast<double>(waves) / waves_per_block(m_device, kernel) /
         cus_in(m_device, kernel.mode);
}

} // namespace residency::analysis
