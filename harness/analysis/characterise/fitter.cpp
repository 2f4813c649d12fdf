#include "analysis/characterise/fitter.hpp"

#include "analysis/consistency.hpp"
#include "result/architecture_file.hpp"
#include "util/error.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

namespace residency {
namespace {

constexpr int most_slots = 64;
constexpr std::size_t points_cited = 4;

std::string key_for(int Architecture::*member) {
  return std::string{
      std::ranges::find(architecture_keys(), member, &ArchitectureKey::member)->name};
}

Constant one_of(std::string key, int value, std::set<int> candidates,
                std::vector<std::size_t> points) {
  candidates.insert(value);
  return {std::move(key), candidates.size() == 1 ? Confidence::unique : Confidence::ambiguous,
          value,          {candidates.begin(), candidates.end()},
          false,          std::move(points)};
}

Constant &constant_named(Fit &fit, std::string_view key) {
  return *std::ranges::find(fit.constants, key, &Constant::key);
}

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

/// The census expects blocks to split at the advertised size, and finds partial ones if they do
/// not.
void Fitter::fit_wave_size() {
  const int wave_size = chip().architecture.wave_size;
  Constant constant = one_of("wave_size", wave_size, {}, {});
  std::vector<std::size_t> partial;
  for (std::size_t index = 0; index < m_result->points.size(); ++index) {
    const Point &point = m_result->points[index];
    if (point.has(Mark::partial_blocks)) {
      partial.push_back(index);
    } else if (const int block = point.request.kernel.block;
               point.is_sound() && (block == wave_size || block == wave_size + 1)) {
      constant.points.push_back(index);
    }
  }
  if (2 * partial.size() > m_result->points.size()) {
    constant.confidence = Confidence::contradictory;
    constant.points = partial;
  }
  add(std::move(constant));
}

/// Streams that do not fill the device are all resident, unless they share a queue.
void Fitter::fit_concurrency() {
  Constant constant{"hardware_queues", Confidence::ambiguous, 1, {1}, true};
  for (std::size_t index = 0; index < m_result->points.size(); ++index) {
    const Point &point = m_result->points[index];
    const int resident = static_cast<int>(
        std::ranges::count_if(point.waves_by_stream, [](int waves) { return waves > 0; }));
    const bool some_waited =
        !point.saturated && point.request.grid == 1 && resident < point.request.streams;
    if (point.is_sound() &&
        (resident > constant.value || (resident == constant.value && some_waited))) {
      constant = {constant.key, some_waited ? Confidence::unique : Confidence::ambiguous,
                  resident,     {resident},
                  !some_waited, {index}};
    }
  }
  if (constant.may_be_higher) {
    constant.value = std::max(constant.value, m_result->device.hardware_queues);
  }
  m_fit.chip.hardware_queues = constant.value;
  add(std::move(constant));
}

/// A stall leaves larger engines short at a load far below any queue limit.
void Fitter::detect_stall() {
  const std::vector<int> sizes = engine_sizes(chip());
  int fullest_engine = 0;
  for (const Observation &seen : m_observations) {
    fullest_engine =
        std::max(fullest_engine, seen.streams == 1 ? std::ranges::max(seen.waves_by_engine) : 0);
  }
  m_fit.engines_stall = std::ranges::min(sizes) != std::ranges::max(sizes) &&
                        std::ranges::any_of(m_observations, [&](const Observation &seen) {
                          const auto [least, most] = std::ranges::minmax(seen.waves_by_engine);
                          return seen.least_blocks < seen.most_blocks &&
                                 may_fit_with(seen.waves_per_block) && seen.streams == 1 &&
                                 seen.kernel.mode == Mode{} &&
                                 most - least <= seen.waves_per_block &&
                                 most + (2 * seen.waves_per_block) < fullest_engine;
                        });
}

/// Where more streams brought more waves, one queue was at its limit.
void Fitter::fit_queue_limit() {
  std::map<Kernel, const Observation *> fullest;
  for (const Observation &seen : m_observations) {
    const Observation *&known = fullest[seen.kernel];
    known = known == nullptr || seen.waves > known->waves ? &seen : known;
  }
  int least = 0;
  int most = unlimited;
  std::vector<std::size_t> points;
  for (const Observation &seen : m_observations) {
    const int engine_waves = std::ranges::max(seen.waves_by_engine);
    const Observation &best = *fullest[seen.kernel];
    least = std::max(least, divide_up(engine_waves / seen.waves_per_block,
                                      std::min(seen.streams, chip().hardware_queues)) *
                                seen.waves_per_block);
    const bool grew =
        m_fit.engines_stall ? best.most_blocks > seen.most_blocks : best.waves > seen.waves;
    if (seen.streams == 1 && best.streams > 1 && grew && seen.role == Role::plain &&
        may_fit_with(seen.waves_per_block)) {
      most = std::min(most, engine_waves + seen.waves_per_block - 1);
      points.insert(points.end(), {seen.point, best.point});
    }
  }
  const std::string key = key_for(&Architecture::waves_per_engine_per_queue);
  if (most == unlimited) {
    add({key, Confidence::not_limiting});
    return;
  }
  std::set<int> candidates;
  for (int limit = least; limit <= most; ++limit) {
    candidates.insert(limit);
  }
  Constant constant = one_of(key, least, candidates, points);
  if (least > most) {
    constant.confidence = Confidence::contradictory;
    m_fit.unexplained = points;
  }
  add(std::move(constant));
  m_fit.chip.architecture.waves_per_engine_per_queue = least;
  const auto plain = with_role(Role::plain);
  m_queues_hide_slots =
      is_hidden_by_queues(chip(), **std::ranges::max_element(plain, {}, &Observation::waves));
}

void Fitter::fit_slots_and_barriers() {
  const auto plain = with_role(Role::plain);
  const auto with_most_blocks = [&](int least_waves) {
    return *std::ranges::max_element(plain, {}, [&](const Observation *seen) {
      return seen->waves_per_block >= least_waves ? seen->most_blocks : 0;
    });
  };
  // A barrier limit that binds is the most blocks seen. The simplest rule that fits is taken.
  struct Rule {
    const Observation *at_limit;
    bool every_block;
  };
  Chip trial = chip();
  Architecture &architecture = trial.architecture;
  Architecture best = architecture;
  std::vector<std::size_t> barrier_points;
  std::set<int> slot_counts;
  std::ptrdiff_t most_explained = -1;
  for (const Rule rule :
       {Rule{nullptr, false}, Rule{with_most_blocks(2), false}, Rule{with_most_blocks(1), true}}) {
    architecture.barriers_per_cu = rule.at_limit != nullptr ? rule.at_limit->most_blocks : 0;
    architecture.every_block_takes_a_barrier = rule.every_block;
    for (architecture.waves_per_simd = 1; architecture.waves_per_simd <= most_slots;
         ++architecture.waves_per_simd) {
      const auto explained = std::ranges::count_if(plain, [&](const Observation *seen) {
        return explains(trial, *seen, m_fit.engines_stall);
      });
      if (explained > most_explained) {
        most_explained = explained;
        best = architecture;
        barrier_points = rule.at_limit != nullptr ? std::vector{rule.at_limit->point}
                                                  : std::vector<std::size_t>{};
      }
      if (explained == std::ssize(plain)) {
        slot_counts.insert(architecture.waves_per_simd);
      }
    }
    if (!slot_counts.empty()) {
      break;
    }
  }
  m_fit.chip.architecture = best;

  const Observation *most_waves = *std::ranges::max_element(
      plain, {}, [](const Observation *seen) { return seen->most_blocks * seen->waves_per_block; });
  const bool is_open = slot_counts.contains(most_slots);
  Constant slots = one_of("waves_per_simd", best.waves_per_simd,
                          is_open ? std::set<int>{} : slot_counts, {most_waves->point});
  slots.may_be_higher = is_open;
  slots.confidence = is_open ? Confidence::ambiguous : slots.confidence;
  add(std::move(slots));
  const Confidence barriers =
      best.barriers_per_cu == 0 ? Confidence::not_limiting : Confidence::unique;
  add({"barriers_per_cu",
       barriers,
       best.barriers_per_cu,
       {best.barriers_per_cu},
       false,
       barrier_points});
  const int every_block = best.every_block_takes_a_barrier ? 1 : 0;
  add({"every_block_takes_a_barrier",
       barriers,
       every_block,
       {every_block},
       false,
       best.barriers_per_cu == 0 ? barrier_points : std::vector{with_most_blocks(1)->point}});
}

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
    Constant &slots = constant_named(m_fit, "waves_per_simd");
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

void Fitter::check() {
  const auto blame = [&](std::initializer_list<std::string_view> keys, std::size_t point) {
    for (const std::string_view key : keys) {
      Constant &constant = constant_named(m_fit, key);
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
  fit_agpr_rule();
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
  Fit best =
      *std::ranges::min_element(fits, {}, [](const Fit &each) { return each.unexplained.size(); });
  // What depends on the number of SIMDs is as doubtful as that is.
  for (Fit &other : fits) {
    for (Constant &constant : best.constants) {
      const std::vector<int> &more = constant_named(other, constant.key).candidates;
      if (other.unexplained.empty() && (constant.confidence == Confidence::unique ||
                                        constant.confidence == Confidence::ambiguous)) {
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
