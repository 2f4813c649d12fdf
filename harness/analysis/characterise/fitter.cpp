#include "analysis/characterise/fitter.hpp"

#include "result/consistency.hpp"
#include "util/error.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace residency {
namespace {

constexpr std::size_t points_cited = 4;

Chip bare_chip(const DeviceIdentity &device, int simds_per_cu) {
  Chip chip{
      device.name,
      {.target = device.target,
       .vendor = device.vendor,
       .unit = device.unit,
       .has_modes = device.unit == Unit::wgp && device.wave_size == 32 && simds_per_cu % 2 == 0,
       .wave_size = device.wave_size,
       .simds_per_cu = simds_per_cu,
       .threads_per_block = device.advertised.threads_per_block == 0
                                ? 1024
                                : std::clamp(device.advertised.threads_per_block, 128, 1024)},
      device.cus,
      1};
  std::map<int, int> engines_by_die;
  for (const Engine &engine : device.topology) {
    chip.cus_per_engine.push_back(static_cast<int>(engine.cus.size()));
    ++engines_by_die[engine.die];
  }
  if (!device.topology.empty()) {
    chip.cus = std::reduce(chip.cus_per_engine.begin(), chip.cus_per_engine.end());
    chip.engines = static_cast<int>(chip.cus_per_engine.size());
    const int dies = static_cast<int>(engines_by_die.size());
    chip.dies = chip.engines % dies == 0 ? dies : 1;
  }
  return chip;
}

} // namespace

Fitter::Fitter(const Result &result, int simds_per_cu)
    : m_result(&result), m_observations(observations_in(result)),
      m_fit{bare_chip(result.device, simds_per_cu)} {
  if (std::ranges::none_of(with_role(Role::plain), &Observation::most_blocks)) {
    throw InputError(
        "there is nothing to fit: that takes sound census points that fill the device, "
        "some of them with the plainest probe");
  }
  Architecture &architecture = m_fit.chip.architecture;
  for (const Observation &seen : m_observations) {
    architecture.vgprs_per_wave = std::max(architecture.vgprs_per_wave, seen.kernel.vgprs);
    if (seen.kernel.sgprs > 0) {
      architecture.sgprs_per_wave = std::max({architecture.sgprs_per_wave, 112, seen.kernel.sgprs});
    }
  }
  fit_wave_size();
  add({"simds_per_cu",
       Confidence::unique,
       simds_per_cu,
       {simds_per_cu},
       false,
       {with_role(Role::plain).front()->point}});
  fit_concurrency();
  detect_stall();
  fit_queue_limit();
  fit_slots_and_barriers();
  fit_agpr_rule();
}

bool Fitter::may_fit_with(int waves_per_block) const {
  return m_queues_hide_slots || loads_evenly(waves_per_block, chip().architecture.simds_per_cu);
}

std::vector<const Observation *> Fitter::with_role(Role role) const {
  std::vector<const Observation *> found;
  for (const Observation &seen : m_observations) {
    if (seen.role == role && may_fit_with(seen.waves_per_block) &&
        seen.kernel.block <= chip().architecture.threads_per_block) {
      found.push_back(&seen);
    }
  }
  return found;
}

void Fitter::add(Constant constant) {
  if (constant.confidence != Confidence::contradictory) {
    constant.points.resize(std::min(constant.points.size(), points_cited));
  }
  m_fit.constants.push_back(std::move(constant));
}

void Fitter::check() {
  const auto blame = [&](std::initializer_list<std::string_view> keys, std::size_t point) {
    for (const std::string_view key : keys) {
      Constant &constant = m_fit.constant(key);
      if (std::exchange(constant.confidence, Confidence::contradictory) !=
          Confidence::contradictory) {
        constant.points.clear();
      }
      constant.points.push_back(point);
    }
  };
  for (const Observation &seen : m_observations) {
    const bool has_mode = seen.kernel.mode == Mode{} || chip().architecture.has_modes;
    const Role role = may_fit_with(seen.waves_per_block) ? seen.role : Role::check;
    m_fit.checked += role == Role::check ? 1 : 0;
    if (has_mode && explains(chip(), seen, m_fit.engines_stall)) {
      continue;
    }
    m_fit.unexplained.push_back(seen.point);
    if (role == Role::plain) {
      blame({"waves_per_simd", "barriers_per_cu"}, seen.point);
    } else if (role == Role::vgprs) {
      blame({"vgprs_per_simd", "vgpr_granule"}, seen.point);
    } else if (role == Role::sgprs) {
      blame({"sgprs_per_simd", "sgpr_granule", "sgpr_reserve"}, seen.point);
    } else if (role == Role::lds) {
      blame({"lds_per_cu", "lds_granule", "lds_reserve"}, seen.point);
    } else if (role == Role::agprs) {
      blame({"agpr_file"}, seen.point);
    }
  }
}

Fit Fitter::finish() && {
  std::vector<PoolFit> pool_fits;
  std::ranges::transform(all_pools(), std::back_inserter(pool_fits),
                         [&](const Pool &pool) { return fit_pool(pool); });
  for (std::size_t index = 0; index < pool_fits.size(); ++index) {
    add_pool(all_pools()[index], pool_fits[index]);
  }
  fit_lds_per_block();

  check();
  return std::move(m_fit);
}

std::vector<int> possible_simds(const Result &result) {
  int simds = 0;
  for (const Point &point : result.points) {
    if (point.locations && point.request.kernel.mode == Mode{}) {
      simds = std::max(
          simds, static_cast<int>(std::min<std::size_t>(point.locations->waves_by_simd.size(), 8)));
    }
  }
  return simds != 0 ? std::vector{simds} : std::vector{4, 2, 8, 1};
}

Fit fit_result(const Result &result) {
  if (const std::string problem = inconsistency_in(result); !problem.empty()) {
    throw InputError("the result cannot be fitted: " + problem);
  }
  std::vector<Fit> fits;
  for (const int simds : possible_simds(result)) {
    fits.push_back(Fitter{result, simds}.finish());
  }
  const auto explains_all = [](const Fit &each) { return each.unexplained.empty(); };
  if (std::ranges::any_of(fits, explains_all)) {
    std::erase_if(fits, std::not_fn(explains_all));
  }
  Fit best = fits.front();
  // What depends on the number of SIMDs is as doubtful as that is.
  for (Fit &other : fits) {
    for (Constant &constant : best.constants) {
      const std::vector<int> &more = other.constant(constant.key).candidates;
      if (constant.confidence == Confidence::unique ||
          constant.confidence == Confidence::ambiguous) {
        std::set<int> candidates{constant.candidates.begin(), constant.candidates.end()};
        candidates.insert(more.begin(), more.end());
        constant.candidates.assign(candidates.begin(), candidates.end());
        constant.confidence = candidates.size() > 1 ? Confidence::ambiguous : constant.confidence;
      }
    }
  }
  return best;
}

} // namespace residency
