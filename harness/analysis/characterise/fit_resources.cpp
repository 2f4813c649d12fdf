// The constants that pressure shows: registers and LDS.

#include "analysis/characterise/fitter.hpp"

#include <algorithm>
#include <numeric>

namespace residency {

PoolFit Fitter::fit_pool(const Pool &pool) const {
  std::vector<const Observation *> observations = with_role(pool.role);
  // A refused LDS size may be over the limit for one block, which says nothing of the pool.
  std::erase_if(observations, [&](const Observation *seen) {
    return pool.role == Role::lds && seen->most_blocks == 0;
  });
  std::ranges::copy(with_role(Role::plain), std::back_inserter(observations));
  // AGPRs reach sizes that VGPRs alone cannot.
  if (pool.role == Role::vgprs && chip().architecture.agpr_file != AgprFile::none) {
    std::ranges::copy(with_role(Role::agprs), std::back_inserter(observations));
  }
  return residency::fit_pool(pool, chip(), observations);
}

void Fitter::add_pool(const Pool &pool, const PoolFit &pool_fit) {
  const PoolSetting &chosen = pool_fit.settings.front();
  chosen.apply(pool, chosen.likeliest_size(pool), m_fit.chip.architecture);
  // If the plainest probe's own registers may allow no more waves, there may be more slots than it
  // found.
  const Kernel &plainest = with_role(Role::plain).front()->kernel;
  Architecture trial = chip().architecture;
  if (pool.is_per_simd && pool_fit.limits() &&
      std::ranges::any_of(pool_fit.settings, [&](const PoolSetting &setting) {
        setting.apply(pool, setting.least_size, trial);
        return setting.least_size / allocate(trial, plainest).*pool.allocated <=
               trial.waves_per_simd;
      })) {
    Constant &slots = m_fit.constant("waves_per_simd");
    slots.confidence = Confidence::ambiguous;
    slots.may_be_higher = true;
  }
  std::set<int> sizes;
  std::set<int> granules;
  std::set<int> reserves;
  for (const PoolSetting &setting :
       std::span{pool_fit.settings}.first(pool_fit.limits() ? pool_fit.settings.size() : 0)) {
    granules.insert(setting.granule);
    reserves.insert(setting.reserve);
    // What is left over after whole granules cannot be seen, so only a round size is listed for it.
    const int step = std::gcd(setting.granule, setting.reserve);
    sizes.insert(setting.likeliest_size(pool));
    constexpr std::size_t enough_to_show_doubt = 1000;
    for (int size = round_up(setting.least_size, step);
         size <= setting.most_size && sizes.size() < enough_to_show_doubt; size += step) {
      sizes.insert(size);
    }
  }
  const auto add_constant = [&](int Architecture::*member, const std::set<int> &candidates,
                                const std::vector<std::size_t> &points) {
    add(pool_fit.limits()
            ? one_of(key_for(member), chip().architecture.*member, candidates, points)
            : Constant{key_for(member),
                       Confidence::not_limiting,
                       0,
                       {},
                       false,
                       chosen.least_size > 0 ? std::vector{chosen.least_by_point} : points});
  };
  add_constant(pool.size, sizes,
               pool_fit.limits() ? std::vector{chosen.least_by_point, chosen.most_by_point}
                                 : std::vector<std::size_t>{});
  add_constant(pool.granule, granules, pool_fit.decisive_points);
  if (pool.reserve != nullptr) {
    add_constant(pool.reserve, reserves, pool_fit.decisive_points);
  }
}

void Fitter::fit_lds_per_block() {
  const Observation *largest = nullptr;
  const Observation *refused = nullptr;
  for (const Observation *seen : with_role(Role::lds)) {
    const int bytes = seen->kernel.lds_bytes;
    if (seen->most_blocks > 0 && (largest == nullptr || bytes > largest->kernel.lds_bytes)) {
      largest = seen;
    } else if (seen->most_blocks == 0 &&
               (refused == nullptr || bytes < refused->kernel.lds_bytes)) {
      refused = seen;
    }
  }
  Architecture &architecture = m_fit.chip.architecture;
  const int advertised = m_result->device.advertised.lds_per_block;
  const int launched = largest != nullptr ? largest->kernel.lds_bytes : 0;
  Constant constant{
      "lds_per_block", Confidence::ambiguous, std::max(launched, advertised), {launched}, true};
  for (const Observation *seen : {largest, refused}) {
    if (seen != nullptr) {
      constant.points.push_back(seen->point);
    }
  }
  const int next_tried = refused != nullptr ? refused->kernel.lds_bytes : launched + 1;
  const bool pool_refuses_too =
      fit(architecture, {.block = 1, .lds_bytes = next_tried}).blocks_per_cu == 0;
  if (launched == 0 && advertised == 0) {
    constant = {constant.key, Confidence::not_limiting};
  } else if (pool_refuses_too && launched != advertised) {
    constant = {constant.key,
                Confidence::not_limiting,
                std::min(constant.value, architecture.lds_per_cu),
                {},
                false,
                constant.points};
  } else if (refused != nullptr) {
    constant =
        one_of(constant.key, launched, {std::max(launched, next_tried - 1)}, constant.points);
  }
  architecture.lds_per_block = constant.value;
  add(std::move(constant));
}

void Fitter::fit_agpr_rule() {
  if (with_role(Role::agprs).empty()) {
    add({"agpr_file", Confidence::not_limiting});
    return;
  }
  const Pool &pool = all_pools().front();
  const auto explained_by = [&](AgprFile rule) {
    m_fit.chip.architecture.agpr_file = rule;
    const PoolSetting setting = fit_pool(pool).settings.front();
    Chip trial = chip();
    setting.apply(pool, setting.likeliest_size(pool), trial.architecture);
    std::vector<std::size_t> points;
    for (const Observation &seen : m_observations) {
      if ((seen.role == Role::agprs || seen.role == Role::vgprs) &&
          explains(trial, seen, m_fit.engines_stall)) {
        points.push_back(seen.point);
      }
    }
    return points;
  };
  const std::vector<std::size_t> separate = explained_by(AgprFile::separate);
  const std::vector<std::size_t> unified = explained_by(AgprFile::unified);
  const AgprFile rule = separate.size() > unified.size() ? AgprFile::separate : AgprFile::unified;
  m_fit.chip.architecture.agpr_file = rule;
  std::vector<std::size_t> decisive;
  std::ranges::set_symmetric_difference(separate, unified, std::back_inserter(decisive));
  add(one_of("agpr_file", static_cast<int>(rule),
             decisive.empty() ? std::set{static_cast<int>(AgprFile::separate)} : std::set<int>{},
             decisive));
}

} // namespace residency
