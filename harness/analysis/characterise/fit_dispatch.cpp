// The constants that the plainest probe shows: wave size, queues, slots and barriers.

#include "analysis/characterise/fitter.hpp"

#include <algorithm>
#include <map>

namespace residency {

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
  constexpr int most_slots = 64;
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

} // namespace residency
