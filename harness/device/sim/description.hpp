#pragma once

#include "device/location.hpp"
#include "hardware/architecture.hpp"

#include <string>
#include <vector>

namespace residency::device {

/// Which SIMD takes a block's first wave. The others follow in order.
enum class Placement {
  ideal,    ///< Waves go wherever there is room.
  rotating, ///< The SIMD after the last one used.
  fixed,    ///< Always SIMD 0.
  random,   ///< Any from which the block fits.
};

constexpr auto names_of(Placement /*tag*/) {
  return std::to_array<std::string_view>({"ideal", "rotating", "fixed", "random"});
}

/// How the simulated dispatcher departs from an ideal one. Times are in polls.
struct Behaviour {
  Placement placement = Placement::ideal;
  bool full_engine_stalls = false; ///< Blocks go to the engines strictly in turn.
  int blocks_per_poll = 256;
  int polls_per_dispatch = 1;
  int polls_between_waves = 0; ///< Of one block.
  int polls_between_streams = 0;
  int pause_percent = 0; ///< The share of launches in which dispatch pauses once.
  int pause_polls = 0;
  int move_percent = 0;    ///< The share of launches in which one wave moves.
  int preempt_percent = 0; ///< The share in which all waves are saved and others take their slots.
  int seed = 1;
  int threads_per_turn = 0; ///< An engine keeps its turn until it has taken this many. RDNA: 256.
};

struct SimDescription {
  Chip chip;
  Behaviour behaviour{};
  IdLayout layout = roomy_layout();
  std::string file_hash{}; ///< Of what its file says, however that is laid out.
};

/// A device of the catalogue, or else the path of an architecture file. Throws InputError.
SimDescription describe_simulated(const std::string &name_or_path);

} // namespace residency::device
