#pragma once

namespace residency::inline util {

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int granule) { return divide_up(value, granule) * granule; }
constexpr int round_down(int value, int granule) { return value / granule * granule; }

/// As code that takes the granule for a power of two rounds up. With 24, 88 becomes 104.
constexpr int round_up_by_mask(int value, int granule) {
  return (value + granule - 1) & ~(granule - 1);
}

} // namespace residency::inline util
