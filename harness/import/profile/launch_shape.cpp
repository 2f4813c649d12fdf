#include "import/profile/launch_shape.hpp"

#include "hardware/kernel.hpp"

namespace residency::imports {

bool set_extent(LaunchShape &shape, const Sides &block, const Sides &grid, GridUnit unit) {
  constexpr double most_blocks = 1e18;
  long long threads = 1;
  long long blocks = 1;
  for (std::size_t side = 0; side < block.size(); ++side) {
    if (block[side] < 1 || block[side] > max_block_threads || grid[side] < 1) {
      return false;
    }
    // A grid in threads may end in a partial block on each side.
    const bool is_in_blocks = unit == GridUnit::blocks || block[side] == 1;
    const long long along = is_in_blocks ? grid[side] : ((grid[side] - 1) / block[side]) + 1;
    if (static_cast<double>(blocks) * static_cast<double>(along) > most_blocks) {
      return false;
    }
    threads *= block[side];
    blocks *= along;
  }
  shape.block = static_cast<int>(threads);
  shape.grid_blocks = blocks;
  return threads <= max_block_threads;
}

} // namespace residency::imports
