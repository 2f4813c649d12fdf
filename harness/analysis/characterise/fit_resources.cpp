#include "analysis/characterise/steps.hpp"

#include <algorithm>
#include <numeric>

namespace residency::analysis {
namespace {

/// What is left over after whole granules cannot be seen, so only a round size is listed for it.
std::set<int> possible_sizes(const PoolKind &pool, const PoolFit &fitted) {
  constexpr std::size_t enough_to_show_doubt = 1000;
  std::set<int> sizes;
  for (const PoolSetting &setting : fitted.settings) {
    if (const std::optional<int> likeliest = setting.likeliest_size(pool)) {
      sizes.insert(*likeliest);
    }
    const int step = std::gcd(setting.granule, setting.reserve);
    for (int size = round_up(setting.least_size, step);
         size <= setting.most_size && sizes.size() < enough_to_show_doubt; size += step) {
      sizes.insert(size);
    }
  }
  return sizes;
}

/// The VGPR and AGPR samples that the best VGPR file explains, if AGPRs are kept this way.
PointIndices explained_with(AgprFile agpr_file, Chip chip, const SampleSet &samples) {
  chip.architecture.agpr_file = agpr_file;
  const PoolKind &pool = vgpr_pool();
  const PoolSetting setting = fit_pool(pool, chip, samples).settings.front();
  setting.apply(pool, setting.likeliest_size(pool), chip.architecture);
  PointIndices points;
  for (const Sample &seen : samples.all) {
    if ((seen.role == Role::agprs || seen.role == Role::vgprs) && explains(chip, seen)) {
      points.push_back(seen.point);
    }
  }
  return points;
}

/// The largest LDS size that launched, and the smallest that did not.
struct LdsEdge {
  int launched_bytes = 0;
  std::optional<int> refused_bytes{};
  PointIndices points{};
};

LdsEdge lds_edge_of(const SampleSet &samples) {
  const auto bytes_of = [](const Sample *seen) { return seen->request.kernel.lds_bytes; };
  std::vector<const Sample *> launched;
  std::vector<const Sample *> refused;
  std::ranges::partition_copy(samples.with_role(Role::lds), std::back_inserter(launched),
                              std::back_inserter(refused),
                              [](const Sample *seen) { return seen->waves > 0; });
  LdsEdge edge;
  if (!launched.empty()) {
    const Sample *largest = std::ranges::max(launched, {}, bytes_of);
    edge.launched_bytes = bytes_of(largest);
    edge.points.push_back(largest->point);
  }
  if (!refused.empty()) {
    const Sample *smallest = std::ranges::min(refused, {}, bytes_of);
    edge.refused_bytes = bytes_of(smallest);
    edge.points.push_back(smallest->point);
  }
  return edge;
}

} // namespace

PoolFit fit_pool(const PoolKind &pool, const Chip &chip, const SampleSet &samples) {
  std::vector<const Sample *> chosen = samples.with_role(pool.role);
  if (pool.role == Role::lds) {
    // A refused size may be over the limit for one block, which says nothing of the pool.
    std::erase_if(chosen, [](const Sample *seen) { return seen->waves == 0; });
  }
  std::ranges::copy(samples.with_role(Role::plain), std::back_inserter(chosen));
  // AGPRs reach sizes that VGPRs alone cannot.
  if (pool.role == Role::vgprs && chip.architecture.agpr_file != AgprFile::none) {
    std::ranges::copy(samples.with_role(Role::agprs), std::back_inserter(chosen));
  }
  return search_pool(pool, chip, chosen);
}

std::vector<Finding> findings_of(const PoolKind &pool, const PoolFit &fitted) {
  const PoolSetting &chosen = fitted.settings.front();
  const std::optional<int> size = chosen.likeliest_size(pool);
  std::vector<Finding> findings;
  if (!size) {
    const PointIndices fullest =
        chosen.least_size > 0 ? PointIndices{chosen.least_by_point} : PointIndices{};
    findings = {Finding::not_limiting(pool.size, fullest),
                Finding::not_limiting(pool.granule, fullest)};
    if (pool.reserve) {
      findings.push_back(Finding::not_limiting(*pool.reserve, fullest));
    }
    return findings;
  }
  std::set<int> granules;
  std::set<int> reserves;
  for (const PoolSetting &setting : fitted.settings) {
    granules.insert(setting.granule);
    reserves.insert(setting.reserve);
  }
  findings = {Finding::one_of(pool.size, *size, possible_sizes(pool, fitted),
                              {chosen.least_by_point, chosen.most_by_point}),
              Finding::one_of(pool.granule, chosen.granule, granules, fitted.decisive_points)};
  if (pool.reserve) {
    findings.push_back(
        Finding::one_of(*pool.reserve, chosen.reserve, reserves, fitted.decisive_points));
  }
  return findings;
}

bool may_hide_slots(const PoolKind &pool, const PoolFit &fitted, const Chip &chip,
                    const SampleSet &samples) {
  if (!pool.is_per_simd || !fitted.limits()) {
    return false;
  }
  const Kernel plainest = samples.with_role(Role::plain).front()->request.kernel;
  Architecture trial = chip.architecture;
  return std::ranges::any_of(fitted.settings, [&](const PoolSetting &setting) {
    setting.apply(pool, setting.least_size, trial);
    const int waves_that_fit = setting.least_size / allocate(trial, plainest).*pool.allocated;
    return waves_that_fit <= trial.waves_per_simd;
  });
}

Finding fit_lds_per_block(const Chip &chip, const SampleSet &samples, int advertised_bytes) {
  constexpr Constant limit = Constant::lds_per_block;
  const auto [launched, refused, points] = lds_edge_of(samples);
  if (launched == 0 && advertised_bytes == 0) {
    return Finding::not_limiting(limit);
  }
  const int likeliest = std::max(launched, advertised_bytes);
  const int next_tried = refused.value_or(launched + 1);
  const bool pool_refuses_too =
      !occupancy_of(chip.architecture, {.block = 1, .lds_bytes = next_tried}).launchable();
  if (pool_refuses_too && launched != advertised_bytes) {
    Finding finding = Finding::not_limiting(limit, points);
    finding.value = std::min(likeliest, chip.architecture.lds_per_cu.value_or(likeliest));
    return finding;
  }
  if (refused && launched > 0) {
    return Finding::one_of(limit, launched, {std::max(launched, next_tried - 1)}, points);
  }
  return Finding::at_least(limit, launched, likeliest, points);
}

Finding fit_agpr_file(const Chip &chip, const SampleSet &samples) {
  if (samples.with_role(Role::agprs).empty()) {
    return Finding::not_limiting(Constant::agpr_file);
  }
  const PointIndices if_separate = explained_with(AgprFile::separate, chip, samples);
  const PointIndices if_unified = explained_with(AgprFile::unified, chip, samples);
  PointIndices decisive;
  std::ranges::set_symmetric_difference(if_separate, if_unified, std::back_inserter(decisive));

  constexpr int separate = static_cast<int>(AgprFile::separate);
  constexpr int unified = static_cast<int>(AgprFile::unified);
  if (decisive.empty()) {
    return Finding::one_of(Constant::agpr_file, unified, {separate}, {});
  }
  return Finding::exactly(Constant::agpr_file,
                          if_separate.size() > if_unified.size() ? separate : unified, decisive);
}

} // namespace residency::analysis
