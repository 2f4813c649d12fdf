#include "analysis/verdict.hpp"

#include "model/device_fill.hpp"

#include <algorithm>
#include <cmath>

namespace residency::analysis {
namespace {

/// The counter both under-fills and overshoots a little.
bool is_near(const Evidence &seen, long long expected_waves) {
  const long long difference = std::abs(seen.waves - expected_waves);
  return seen.request.probe == Probe::counter ? 100 * difference <= expected_waves
                                              : difference == 0;
}

long long waves_on_full_cus(const Evidence &seen, double blocks_per_cu) {
  return std::llround(blocks_per_cu * seen.cus * seen.waves_per_block);
}

bool held_more_than(const Evidence &seen, double blocks_per_cu) {
  if (seen.blocks_per_cu) {
    return seen.blocks_per_cu->most > blocks_per_cu;
  }
  const long long most_waves = waves_on_full_cus(seen, blocks_per_cu);
  return seen.waves > most_waves && !is_near(seen, most_waves);
}

/// The fewest blocks that placement can leave on a CU, if it can matter and the claim is within its
/// range.
std::optional<int> floor_below(double claimed, const Chip &chip,
                               const std::optional<Occupancy> &model) {
  if (!model || claimed > model->blocks_per_cu) {
    return std::nullopt;
  }
  const int floor = placement_floor(chip.architecture, *model);
  return floor < claimed ? std::optional{floor} : std::nullopt;
}

/// Whether the device is known to stall, and holds no fewer blocks than that leaves.
bool stalls_account_for(const Evidence &seen, const Chip &chip, double claimed) {
  return chip.dealing.full_engine_stalls.value_or(false) && chip.dealing.turns &&
         seen.waves >= blocks_on_device(chip, claimed, seen.waves_per_block, seen.request).least *
                           seen.waves_per_block;
}

/// An engine at the queue limit may have stalled the others before any CU was full.
bool may_have_stalled_at_queue_limit(const Evidence &seen, const Chip &chip) {
  const std::optional<int> blocks = blocks_per_engine(chip, seen.waves_per_block, seen.request);
  return chip.dealing.full_engine_stalls.value_or(true) && blocks && seen.waves_per_engine &&
         seen.waves_per_engine->most == *blocks * seen.waves_per_block;
}

Verdict verdict_by_cu(const Evidence &seen, Span held, const Chip &chip, double claimed,
                      std::optional<int> floor) {
  if (held.least == claimed || (held.most == claimed && stalls_account_for(seen, chip, claimed))) {
    return Verdict::exact;
  }
  if (floor && held.least >= *floor) {
    return Verdict::placement;
  }
  const bool is_fullest_right = held.most >= (floor ? *floor : claimed);
  if (is_fullest_right) {
    return Verdict::unfilled;
  }
  return may_have_stalled_at_queue_limit(seen, chip) ? Verdict::lower_bound : Verdict::wrong;
}

Verdict verdict_by_total(const Evidence &seen, const Chip &chip, double claimed,
                         std::optional<int> floor) {
  const long long expected = waves_on_device(seen, chip, claimed);
  const bool one_more_would_show = waves_on_device(seen, chip, claimed + 1) > expected;
  if (is_near(seen, expected) && !one_more_would_show) {
    return Verdict::lower_bound;
  }
  // A device that goes past the queue limit is no fault of a calculator.
  for (const long long waves : {expected, waves_on_full_cus(seen, claimed)}) {
    if (is_near(seen, waves)) {
      return seen.waves == waves ? Verdict::exact : Verdict::close;
    }
  }
  const bool is_in_range = floor && seen.waves >= waves_on_device(seen, chip, *floor);
  return is_in_range ? Verdict::placement : Verdict::wrong;
}

std::optional<Evidence> evidence_beside(const Point &point, const BesideCount &second,
                                        const DeviceIdentity &device) {
  const Kernel kernel = point.request.second().kernel;
  Evidence seen{.request = point.request,
                .waves_per_block = waves_per_block(device, kernel),
                .cus = cus_in(device, kernel.mode),
                .waves = second.waves,
                .saturated = true};
  if (second.mixes.empty()) {
    // Without locations, only a first kernel that can be on every CU alike says what each held.
    seen.first_blocks_per_cu = point.blocks() / seen.cus;
    seen.blocks_per_cu = {second.blocks / seen.cus, divide_up(second.blocks, seen.cus)};
    return point.blocks() % seen.cus == 0 ? std::optional{seen} : std::nullopt;
  }
  const Mix &fullest = second.mixes.back();
  const auto like_it =
      std::ranges::equal_range(second.mixes, fullest.first_blocks, {}, &Mix::first_blocks);
  seen.first_blocks_per_cu = fullest.first_blocks;
  seen.blocks_per_cu = {like_it.front().second_blocks, fullest.second_blocks};
  seen.cus = 0;
  seen.waves = 0;
  for (const Mix &mix : like_it) {
    seen.cus += mix.cus;
    seen.waves += mix.cus * mix.second_blocks * seen.waves_per_block;
  }
  return seen;
}

/// Whether the second kernel's queue could have run out before every CU was full.
bool may_be_held_by_its_queue(const Evidence &seen, const Chip &chip,
                              const std::optional<Occupancy> &model, double claimed) {
  const Request second = seen.request.second();
  // The CUs that held less of the first may have taken as much as the second can have alone.
  const bool is_on_every_cu = seen.cus >= chip.cus;
  const double most =
      is_on_every_cu || !model
          ? claimed
          : occupancy_of(in_mode(chip.architecture, second.kernel.mode), second.kernel)
                .blocks_per_cu;
  return blocks_on_device(chip, most, seen.waves_per_block, second).without_stalls <
         most * chip.cus;
}

Verdict verdict_beside(const Evidence &seen, Span held, const Chip &chip, double claimed,
                       const std::optional<Occupancy> &model) {
  if (held.most > claimed) {
    return Verdict::wrong;
  }
  if (held.least == claimed) {
    return Verdict::exact;
  }
  if (may_be_held_by_its_queue(seen, chip, model, claimed)) {
    return Verdict::lower_bound;
  }
  if (held.most == claimed) {
    return Verdict::unfilled;
  }
  const bool is_in_range =
      model && claimed <= model->blocks_per_cu && held.most >= model->blocks_per_cu_min;
  return is_in_range ? Verdict::placement : Verdict::wrong;
}

} // namespace

Evidence shape_of(const Request &request, const DeviceIdentity &device, const Settings &settings) {
  Evidence seen{.request = request,
                .waves_per_block = waves_per_block(device, request.kernel),
                .cus = cus_in(device, request.kernel.mode)};
  if (const std::optional<int> grid = fixed_grid(settings, request)) {
    seen.launched_blocks = *grid * std::min(request.streams, device.hardware_queues);
  }
  return seen;
}

std::optional<Evidence> evidence_of(const Point &point, const DeviceIdentity &device,
                                    const Settings &settings) {
  if (!point.can_judge()) {
    return std::nullopt;
  }
  if (const BesideCount *second = point.beside()) {
    return evidence_beside(point, *second, device);
  }
  Evidence seen = shape_of(point.request, device, settings);
  seen.waves = point.waves();
  seen.saturated = point.saturated();
  if (const TracePeak *trace = point.trace()) {
    // Other CUs may have had too little work, and waves leave one by one while new blocks start.
    const int whole_blocks = trace->waves_per_cu.max() / seen.waves_per_block;
    const auto [least, most] = std::ranges::minmax(trace->waves_by_engine());
    seen.cus = static_cast<int>(trace->cus.size());
    seen.blocks_per_cu = {whole_blocks, whole_blocks};
    seen.waves_per_engine = {least, most};
  }
  if (const Locations *locations = point.locations()) {
    seen.blocks_per_cu = {locations->blocks_per_cu.min(), locations->blocks_per_cu.max()};
    if (!locations->waves_by_engine.empty()) {
      const auto [least, most] = std::ranges::minmax(locations->waves_by_engine);
      seen.waves_per_engine = {least, most};
    }
  }
  return seen;
}

long long waves_on_device(const Evidence &seen, const Chip &chip, double blocks_per_cu) {
  double blocks =
      blocks_on_device(chip, blocks_per_cu, seen.waves_per_block, seen.request).expected;
  if (seen.launched_blocks) {
    blocks = std::min<double>(blocks, *seen.launched_blocks);
  }
  return std::llround(blocks * seen.waves_per_block);
}

bool is_held_by_queues(const Evidence &seen, const Chip &chip) {
  const std::optional<int> blocks = blocks_per_engine(chip, seen.waves_per_block, seen.request);
  if (!blocks || !chip.engines || seen.waves == 0) {
    return false;
  }
  const long long engine_waves = 1LL * *blocks * seen.waves_per_block;
  return is_near(seen, engine_waves * *chip.engines);
}

Verdict verdict_of(const Evidence &seen, const Chip &chip, double claimed_blocks_per_cu,
                   const std::optional<Occupancy> &model) {
  if (seen.first_blocks_per_cu && seen.blocks_per_cu) {
    return verdict_beside(seen, *seen.blocks_per_cu, chip, claimed_blocks_per_cu, model);
  }
  if (seen.waves == 0 && claimed_blocks_per_cu == 0) {
    return Verdict::exact;
  }
  if (seen.waves == 0) {
    const bool is_over_queue_limit =
        blocks_per_engine(chip, seen.waves_per_block, seen.request) == 0;
    return is_over_queue_limit ? Verdict::lower_bound : Verdict::wrong;
  }
  if (held_more_than(seen, claimed_blocks_per_cu)) {
    return Verdict::wrong;
  }
  if (!seen.saturated || is_held_by_queues(seen, chip)) {
    return Verdict::lower_bound;
  }
  const std::optional<int> floor = floor_below(claimed_blocks_per_cu, chip, model);
  return seen.blocks_per_cu
             ? verdict_by_cu(seen, *seen.blocks_per_cu, chip, claimed_blocks_per_cu, floor)
             : verdict_by_total(seen, chip, claimed_blocks_per_cu, floor);
}

} // namespace residency::analysis
