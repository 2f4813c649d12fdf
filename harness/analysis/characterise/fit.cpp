#include "analysis/characterise/fit.hpp"

#include "analysis/characterise/steps.hpp"
#include "analysis/score.hpp"
#include "hardware/constants.hpp"
#include "result/consistency.hpp"
#include "util/error.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace residency::analysis {
namespace {

constexpr std::size_t points_cited = 4;

Chip bare_chip(const DeviceIdentity &device, int simds_per_cu) {
  const int advertised_threads = device.advertised.threads_per_block;
  Chip chip{.name = device.name,
            .architecture = {.target = device.target,
                             .vendor = device.vendor,
                             .unit = device.unit,
                             .has_modes = device.unit == Unit::wgp && device.wave_size == 32 &&
                                          simds_per_cu % 2 == 0,
                             .wave_size = device.wave_size,
                             .simds_per_cu = simds_per_cu,
                             .threads_per_block = advertised_threads == 0
                                                      ? 1024
                                                      : std::clamp(advertised_threads, 128, 1024)},
            .cus = device.cus,
            .engines = 1};
  if (device.topology.empty()) {
    return chip;
  }
  std::set<int> dies;
  for (const Engine &engine : device.topology) {
    chip.cus_per_engine.push_back(static_cast<int>(engine.cus.size()));
    dies.insert(engine.die);
  }
  chip.cus = std::reduce(chip.cus_per_engine.begin(), chip.cus_per_engine.end());
  chip.engines = static_cast<int>(device.topology.size());
  chip.dies = device.topology.size() % dies.size() == 0 ? static_cast<int>(dies.size()) : 1;
  return chip;
}

/// A kernel can have at least the registers that some probe had.
void allow_registers_seen(const SampleSet &samples, Architecture &architecture) {
  constexpr int usual_sgprs = 112;
  for (const Sample &seen : samples.all) {
    const Kernel &kernel = seen.request.kernel;
    architecture.vgprs_per_wave = std::max(architecture.vgprs_per_wave, kernel.vgprs);
    if (kernel.sgprs > 0) {
      architecture.sgprs_per_wave =
          std::max({architecture.sgprs_per_wave, usual_sgprs, kernel.sgprs});
    }
  }
}

/// What the locations show, or else every number worth trying, the likeliest first.
std::vector<int> possible_simds(const Result &result) {
  constexpr std::size_t most_simds = 8;
  std::size_t simds = 0;
  for (const Point &point : result.points) {
    if (point.locations() != nullptr && point.request.kernel.mode == Mode{}) {
      simds = std::max(simds, std::min(point.locations()->waves_by_simd.size(), most_simds));
    }
  }
  return simds != 0 ? std::vector{static_cast<int>(simds)} : std::vector{4, 2, 8, 1};
}

void adopt(Finding finding, Fit &fit) {
  set_value(fit.chip, finding.constant, finding.value);
  if (finding.confidence != Confidence::contradictory) {
    finding.points.resize(std::min(finding.points.size(), points_cited));
  }
  fit.findings.push_back(std::move(finding));
}

Fit fit_dispatch_with(const Result &result, int simds_per_cu) {
  Fit fit{.chip = bare_chip(result.device, simds_per_cu)};
  SampleSet &samples = fit.samples;
  samples = {samples_in(result), simds_per_cu, fit.chip.architecture.threads_per_block};
  const std::vector<const Sample *> plain = samples.with_role(Role::plain);
  if (std::ranges::none_of(plain, &Sample::most_blocks)) {
    throw InputError(
        "there is nothing to fit: that takes sound census points that fill the device, "
        "some of them with the plainest probe");
  }
  allow_registers_seen(samples, fit.chip.architecture);

  adopt(fit_wave_size(result), fit);
  adopt(Finding::exactly(Constant::simds_per_cu, simds_per_cu, {plain.front()->point}), fit);
  adopt(fit_hardware_queues(result), fit);
  fit.engines_stall = engines_stall(fit.chip, samples);
  adopt(fit_queue_limit(fit.chip, samples, fit.engines_stall), fit);
  samples.queues_hide_even_blocks =
      is_held_by_queues(*std::ranges::max(plain, {}, &Sample::waves), fit.chip);

  const SlotFindings slots = fit_slots_and_barriers(fit.chip, samples);
  adopt(slots.slots, fit);
  adopt(slots.barriers, fit);
  adopt(slots.every_block_takes_a_barrier, fit);
  adopt(fit_agpr_file(fit.chip, samples), fit);
  return fit;
}

/// Each pool is fitted as if the others had no limit, since its samples press on it alone.
void add_pools(Fit &fit) {
  const Chip without_pools = fit.chip;
  for (const PoolKind &pool : all_pools()) {
    const PoolFit fitted = fit_pool(pool, without_pools, fit.samples);
    for (const Finding &finding : findings_of(pool, fitted)) {
      adopt(finding, fit);
    }
    if (may_hide_slots(pool, fitted, without_pools, fit.samples)) {
      Finding &slots = fit.finding(Constant::waves_per_simd);
      slots.confidence = Confidence::ambiguous;
      slots.may_be_higher = true;
    }
  }
}

std::vector<Constant> constants_fitted_by(Role role) {
  switch (role) {
  case Role::plain:
    return {Constant::waves_per_simd, Constant::barriers_per_cu};
  case Role::vgprs:
    return {Constant::vgprs_per_simd, Constant::vgpr_granule};
  case Role::sgprs:
    return {Constant::sgprs_per_simd, Constant::sgpr_granule, Constant::sgpr_reserve};
  case Role::lds:
    return {Constant::lds_per_cu, Constant::lds_granule, Constant::lds_reserve};
  case Role::agprs:
    return {Constant::agpr_file};
  case Role::check:
    break;
  }
  return {};
}

void blame(Finding &finding, std::size_t point) {
  if (finding.confidence != Confidence::contradictory) {
    finding.confidence = Confidence::contradictory;
    finding.points.clear();
  }
  finding.points.push_back(point);
}

/// The points that are unexplained are those on which `validate` would call the fit wrong.
void check(const Result &result, Fit &fit) {
  for (const Miss &miss :
       score_of(calculators::the_model().name, result, Judge{result, fit.chip}).misses) {
    if (miss.verdict == Verdict::wrong) {
      fit.unexplained.push_back(miss.point);
    }
  }
  for (const Sample &seen : fit.samples.all) {
    const Role role = fit.samples.may_fit_with(seen.waves_per_block) ? seen.role : Role::check;
    fit.checked += role == Role::check ? 1 : 0;
    if (std::ranges::binary_search(fit.unexplained, seen.point)) {
      for (const Constant constant : constants_fitted_by(role)) {
        blame(fit.finding(constant), seen.point);
      }
    }
  }
}

/// What depends on the number of SIMDs is as doubtful as that is.
void add_candidates_of(const Fit &other, Fit &best) {
  for (Finding &finding : best.findings) {
    if (finding.confidence != Confidence::unique && finding.confidence != Confidence::ambiguous) {
      continue;
    }
    const std::set<int> &more = other.finding(finding.constant).candidates;
    finding.candidates.insert(more.begin(), more.end());
    if (finding.candidates.size() > 1) {
      finding.confidence = Confidence::ambiguous;
    }
  }
}

} // namespace

const Finding &Fit::finding(Constant constant) const {
  return *std::ranges::find(findings, constant, &Finding::constant);
}

Finding &Fit::finding(Constant constant) {
  return *std::ranges::find(findings, constant, &Finding::constant);
}

Fit fit_dispatch(const Result &result) {
  return fit_dispatch_with(result, possible_simds(result).front());
}

Fit fit_result(const Result &result) {
  if (const std::string problem = inconsistency_in(result); !problem.empty()) {
    throw InputError("the result cannot be fitted: " + problem);
  }
  std::vector<Fit> fits;
  for (const int simds : possible_simds(result)) {
    Fit &fit = fits.emplace_back(fit_dispatch_with(result, simds));
    add_pools(fit);
    adopt(fit_lds_per_block(fit.chip, fit.samples, result.device.advertised.lds_per_block), fit);
    check(result, fit);
  }
  const auto explains_all = [](const Fit &each) { return each.unexplained.empty(); };
  if (std::ranges::any_of(fits, explains_all)) {
    std::erase_if(fits, std::not_fn(explains_all));
  }
  for (const Fit &other : std::span{fits}.subspan(1)) {
    add_candidates_of(other, fits.front());
  }
  return std::move(fits.front());
}

} // namespace residency::analysis
