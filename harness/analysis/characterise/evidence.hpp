#pragma once

#include "model/occupancy.hpp"
#include "result/result.hpp"

#include <vector>

namespace residency {

/// Which constants a point is fitted for. One that departs from the plainest probe in several ways
/// is fitted for none, which leaves it to check the fit.
enum class Role { plain, vgprs, sgprs, lds, agprs, check };

/// A point that shows what a CU can hold.
struct Observation {
  std::size_t point = 0;
  Kernel kernel;
  int streams = 1;
  Role role = Role::check;
  int waves_per_block = 0;
  int waves = 0;
  int most_blocks = 0; ///< On any CU. 0 if it could not launch.
  int least_blocks = 0;
  std::vector<int> waves_by_engine{}; ///< Without locations, the device is one engine.
};

std::vector<Observation> observations_in(const Result &result);

/// Whether such blocks put the same load on every SIMD, so that placement cannot matter.
constexpr bool loads_evenly(int waves_per_block, int simds) {
  return waves_per_block % simds == 0 || simds % waves_per_block == 0;
}

/// The waves that the queues allow in one engine, or `unlimited`.
int queue_cap(const Chip &chip, const Observation &seen);

/// Whether the queue limit held back every engine, so that a CU may hold more than was seen.
bool is_hidden_by_queues(const Chip &chip, const Observation &seen);

/// With `engines_stall`, larger engines may stop short when the smallest is full.
bool explains(const Chip &chip, const Observation &seen, bool engines_stall);

} // namespace residency
