#include "model/device_fill.hpp"

#include "util/rounding.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace residency::inline model {
namespace {

/// A WGP is two CUs to a kernel in CU mode.
int cus_per_unit(const Chip &chip, Mode mode) {
  return mode.cu_mode && chip.architecture.unit == Unit::wgp ? 2 : 1;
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
  const int wave_size = mode.wave_size != 0 ? mode.wave_size : chip.architecture.wave_size;
  const int threads = std::max(1, chip.dealing.threads_per_turn.value_or(0));
  return divide_up(threads, waves_per_block * wave_size);
}

} // namespace

std::optional<int> waves_per_engine_per_queue(const Chip &chip, const Kernel & /*kernel*/) {
  return chip.architecture.waves_per_engine_per_queue;
}

std::vector<std::string> doubts_above_a_cu(const Chip & /*chip*/, const Kernel & /*kernel*/,
                                           const Occupancy & /*occupancy*/) {
  return {};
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
