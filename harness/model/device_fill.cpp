#include "model/device_fill.hpp"

#include "hardware/scratch_limits.hpp"
#include "util/rounding.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace residency::inline model {
namespace {

/// A WGP is two CUs to a kernel in CU mode.
int cus_per_unit(const Chip &chip, Mode mode) {
  return mode.cu_mode ? physical_cus_in(chip.architecture.unit) : 1;
}

struct EngineRoom {
  int turns_per_round = 0;
  int blocks = 0;
};

/// The blocks that a die has been dealt when the turn first comes to an engine that is full.
/// `in_order` says that the round begins with its first engine, and not with the one that stalls.
long long blocks_until_stall(std::span<const EngineRoom> engines, int blocks_per_turn,
                             bool in_order) {
  long long fewest = std::numeric_limits<long long>::max();
  for (const EngineRoom &full : engines) {
    const int whole_turns = full.blocks / blocks_per_turn;
    const long long rounds = whole_turns / full.turns_per_round;
    const int turns_in_last_round = whole_turns % full.turns_per_round;
    long long turns = 0;
    for (const EngineRoom &other : engines) {
      const int head_start = in_order && &other < &full ? 1 : 0;
      turns += rounds * other.turns_per_round;
      turns += std::min(other.turns_per_round, turns_in_last_round + head_start);
    }
    fewest = std::min(fewest, (turns * blocks_per_turn) + (full.blocks % blocks_per_turn));
  }
  return fewest;
}

double blocks_with_stalls(const Chip &chip, std::span<const EngineRoom> engines,
                          int blocks_per_turn, bool in_order) {
  const std::size_t engines_per_die = std::max<std::size_t>(1, engines.size() / chip.dies);
  long long blocks = 0;
  for (; engines.size() >= engines_per_die; engines = engines.subspan(engines_per_die)) {
    blocks += blocks_until_stall(engines.first(engines_per_die), blocks_per_turn, in_order);
  }
  return static_cast<double>(blocks);
}

int blocks_per_turn(const Chip &chip, int waves_per_block, Mode mode) {
  const int wave_size = mode.wave_size_or(chip.architecture.wave_size);
  const int threads = std::max(1, chip.dealing.threads_per_turn.value_or(0));
  return divide_up(threads, waves_per_block * wave_size);
}

/// The most waves per physical CU that fit in `room`, going down from `wanted` as the runtime does:
/// by whole blocks, and then by a die's engines if a block's waves divide among those.
int waves_after_cut(int wanted, int room, int block_waves, int engines_per_die) {
  const int whole_blocks = std::min(round_up(wanted, block_waves), round_down(room, block_waves));
  const bool may_split = block_waves % engines_per_die == 0;
  return whole_blocks == 0 && may_split ? round_down(room, engines_per_die) : whole_blocks;
}

/// The waves of one queue that can have scratch at once. A bare target stands for one unit.
std::optional<int> waves_with_scratch(const Chip &chip, const Kernel &kernel) {
  const auto limits =
      kernel.scratch_bytes != 0 ? scratch_limits_of(chip.architecture.target) : std::nullopt;
  if (!limits) {
    return std::nullopt;
  }
  const int cus = std::max(1, chip.cus) * physical_cus_in(chip.architecture.unit);
  const int engines = chip.engines.value_or(1);
  const int lanes = kernel.mode.wave_size_or(chip.architecture.wave_size);
  const int thread_bytes =
      round_up(std::min(kernel.scratch_bytes, 1 << 24), limits->wave_granule_bytes / lanes);
  const long long wave_bytes = 1LL * thread_bytes * lanes;
  const long long cut_wave_bytes =
      round_up(thread_bytes * chip.architecture.wave_size, ScratchLimits::cut_granule_bytes);
  if (cut_wave_bytes > limits->most_wave_bytes) {
    return 0;
  }
  const int slots = round_up(cus, engines) * ScratchLimits::waves_per_cu;
  const long long pool_bytes = limits->pool_bytes_per_die * chip.dies;
  if (slots * wave_bytes <= pool_bytes) {
    return slots;
  }
  const int waves_per_cu =
      waves_after_cut(static_cast<int>(slots * wave_bytes / cut_wave_bytes / cus),
                      static_cast<int>(pool_bytes / cut_wave_bytes / cus),
                      divide_up(kernel.block, lanes), std::max(1, engines / chip.dies));
  return static_cast<int>(cut_wave_bytes * waves_per_cu * cus / wave_bytes);
}

} // namespace

std::optional<int> waves_per_engine_per_queue(const Chip &chip, const Kernel &kernel) {
  const std::optional<int> of_any_kernel = chip.architecture.waves_per_engine_per_queue;
  const std::optional<int> with_scratch =
      chip.cus != 0 ? waves_with_scratch(chip, kernel) : std::nullopt;
  if (!with_scratch) {
    return of_any_kernel;
  }
  const int share = *with_scratch / chip.engines.value_or(1);
  return std::min(share, of_any_kernel.value_or(share));
}

std::vector<std::string> doubts_above_a_cu(const Chip &chip, const Kernel &kernel,
                                           const Occupancy &occupancy) {
  const std::optional<int> waves = waves_with_scratch(chip, kernel);
  const int units = std::max(1, chip.cus) * cus_per_unit(chip, kernel.mode);
  if (!waves || *waves >= occupancy.waves_per_cu() * units) {
    return {};
  }
  const Unit unit = kernel.mode.cu_mode ? Unit::cu : chip.architecture.unit;
  const std::string effect = *waves == 0 ? "cannot launch the kernel"
                                         : text("allows a queue only {} waves per {}",
                                                decimal(1.0 * *waves / units), name_of(unit));
  return {text("with this scratch the runtime {}. That rule is from ROCr's source, and has not "
               "been measured",
               effect)};
}

std::optional<int> blocks_per_engine(const Chip &chip, int waves_per_block,
                                     const Request &request) {
  const std::optional<int> waves_per_queue = waves_per_engine_per_queue(chip, request.kernel);
  if (!waves_per_queue) {
    return std::nullopt;
  }
  return std::min(request.streams, chip.hardware_queues) * (*waves_per_queue / waves_per_block);
}

DeviceBlocks blocks_on_device(const Chip &chip, double blocks_per_cu, int waves_per_block,
                              const Request &request) {
  const double blocks_per_unit = blocks_per_cu * cus_per_unit(chip, request.kernel.mode);
  const std::optional<int> per_engine =
      chip.engines ? blocks_per_engine(chip, waves_per_block, request) : std::nullopt;
  const bool stalls = chip.dealing.full_engine_stalls.value_or(false);
  if (!per_engine && !stalls) {
    const double blocks = chip.cus * blocks_per_unit;
    return {blocks, blocks, blocks};
  }

  double without_stalls = 0;
  std::vector<EngineRoom> engines;
  for (const int cus : engine_sizes(chip)) {
    const double on_full_cus = cus * blocks_per_unit;
    const double blocks = per_engine ? std::min<double>(on_full_cus, *per_engine) : on_full_cus;
    without_stalls += blocks;
    engines.push_back({chip.dealing.turns == Turns::weighted ? cus : 1, static_cast<int>(blocks)});
  }
  if (!stalls) {
    return {without_stalls, without_stalls, without_stalls};
  }
  const int run = blocks_per_turn(chip, waves_per_block, request.kernel.mode);
  const double in_order = blocks_with_stalls(chip, engines, run, /*in_order=*/true);
  return {.without_stalls = without_stalls,
          .expected = chip.dealing.turns ? in_order : without_stalls,
          .least = blocks_with_stalls(chip, engines, run, /*in_order=*/false)};
}

DeviceOccupancy on_device(const Chip &chip, const Occupancy &occupancy, const Request &request) {
  const auto total = [&](int blocks_per_cu) {
    return blocks_on_device(chip, blocks_per_cu, occupancy.waves_per_block, request);
  };
  const DeviceBlocks most = total(occupancy.blocks_per_cu);
  const int cus = chip.cus * cus_per_unit(chip, request.kernel.mode);
  const int on_full_cus = cus * occupancy.blocks_per_cu;
  return {.cus = cus,
          .blocks = static_cast<int>(most.expected),
          .blocks_min = static_cast<int>(total(occupancy.blocks_per_cu_min).least),
          .queue_limited = most.without_stalls < on_full_cus,
          .stalled = most.least < most.without_stalls};
}

} // namespace residency::inline model
