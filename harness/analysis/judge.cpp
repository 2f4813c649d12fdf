#include "analysis/judge.hpp"

#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <cmath>

namespace residency {

Judge::Judge(const DeviceIdentity &device, Settings settings, const std::optional<Chip> &constants)
    : m_device(device), m_settings(std::move(settings)) {
  const auto architecture = constants ? constants->architecture : find_target(device.target);
  if (!architecture) {
    return;
  }
  const std::optional<Chip> known = constants ? constants : find_device(device.name);
  m_chip = {known ? known->name : device.name, *architecture, device.cus, device.engines};
  m_chip->hardware_queues = device.hardware_queues;
  int surveyed_cus = 0;
  for (const Engine &engine : device.topology) {
    m_chip->cus_per_engine.push_back(
        static_cast<int>(std::min<std::size_t>(engine.cus.size(), max_chip_cus)));
    surveyed_cus += m_chip->cus_per_engine.back();
  }
  if (surveyed_cus != device.cus) {
    m_chip->cus_per_engine.clear();
  }
  if (device.engines == 0 && known && known->cus == device.cus) {
    m_chip->engines = known->engines;
  }
}

long long Judge::launched_waves(const Request &request, double blocks) const {
  if (const auto grid = fixed_grid(m_settings, request)) {
    blocks = std::min<double>(blocks, *grid * std::min(request.streams, m_device.hardware_queues));
  }
  return std::llround(blocks * waves_per_block(m_device, request.kernel));
}

Claim Judge::claim_of_blocks(double blocks_per_cu, const Request &request) const {
  const long long waves =
      launched_waves(request, blocks_per_cu * cus_in(m_device, request.kernel.mode));
  return {blocks_per_cu, waves, waves};
}

std::optional<Claim> Judge::runtime_claim(const Point &point) const {
  return point.runtime_blocks_per_cu
             ? std::optional{claim_of_blocks(*point.runtime_blocks_per_cu, point.request)}
             : std::nullopt;
}

std::optional<Claim> Judge::claim(const Calculator &calculator, const Request &request) const {
  if (!m_chip) {
    return std::nullopt;
  }
  const Kernel &kernel = request.kernel;
  const std::pair key{&calculator, kernel.mode};
  try {
    require_possible(m_chip->architecture, kernel);
    if (!m_estimators.contains(key)) {
      m_estimators.emplace(key, Estimator::of(calculator, *m_chip, kernel.mode));
    }
  } catch (const InputError &) {
    return std::nullopt;
  }
  const std::optional<Estimator> &estimator = m_estimators.at(key);
  if (!estimator) {
    return std::nullopt;
  }
  const Occupancy occupancy = (*estimator)(kernel);
  Claim claim = claim_of_blocks(occupancy.blocks_per_cu, request);
  claim.occupancy = occupancy;
  if (estimator->is_model()) {
    const DeviceOccupancy whole = on_device(*m_chip, occupancy, kernel.mode, request.streams);
    claim.waves = launched_waves(request, whole.blocks);
    claim.waves_min = launched_waves(request, whole.blocks_min);
    claim.queue_limited = whole.queue_limited;
  }
  return claim;
}

std::optional<Verdict> Judge::verdict(const Point &point, const Claim &claim) const {
  if (!point.can_judge()) {
    return std::nullopt;
  }
  if (claim.waves == point.waves) {
    return Verdict::exact;
  }
  if (point.request.probe == Probe::counter &&
      100 * std::abs(claim.waves - point.waves) <= claim.waves) {
    return Verdict::close;
  }
  // No calculator can know where in the model's placement range a run will land.
  if (const auto model = this->claim(the_model(), point.request)) {
    const auto in_range = [&](long long waves) {
      return waves >= model->waves_min && waves <= model->waves;
    };
    if (in_range(point.waves) && in_range(claim.waves)) {
      return Verdict::placement;
    }
  }
  return Verdict::wrong;
}

double Judge::mean_blocks_per_cu(const Request &request, long long waves) const {
  const Kernel &kernel = request.kernel;
  return static_cast<double>(waves) / waves_per_block(m_device, kernel) /
         cus_in(m_device, kernel.mode);
}

std::string limiter_text(const Claim &claim) {
  if (claim.queue_limited) {
    return "queue";
  }
  return claim.occupancy ? joined(limiter_names(*claim.occupancy), "+") : "";
}

} // namespace residency
