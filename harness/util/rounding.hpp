#pragma once

namespace residency {

constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }
constexpr int round_up(int value, int granule) { return divide_up(value, granule) * granule; }
constexpr int round_down(int value, int granule) { return value / granule * granule; }

} // namespace residency
