#pragma once

#include <algorithm>
#include <bit>
#include <limits>

// Divisions and branches are most of the cost of the occupancy arithmetic, which therefore takes
// one of these two ways to do them. Quotients round down, and no operand is negative.
namespace residency::inline model {

/// Stands for an absent limit inside the arithmetic. No answer shows it.
constexpr int unlimited = std::numeric_limits<int>::max();

/// For one kernel. It is exact for every int.
struct ScalarOperations {
  static constexpr int choose(bool condition, int if_so, int otherwise) {
    return condition ? if_so : otherwise;
  }

  /// For a divisor of the hardware's. It is the same for every kernel, so the branch is predicted.
  static constexpr int quotient_by_constant(int value, int divisor) {
    const bool is_power_of_two = (divisor & (divisor - 1)) == 0;
    return is_power_of_two ? value >> std::countr_zero(static_cast<unsigned>(divisor))
                           : value / divisor;
  }

  static constexpr int quotient_if(bool is_limited, int value, int divisor) {
    return is_limited ? value / divisor : unlimited;
  }
};

/// For a loop that the compiler is to vectorise.
struct VectorOperations {
  static constexpr int exact_below = 1 << 21;

  /// With a mask, since GCC 12 gives up on a loop with this many conditional expressions.
  static constexpr int choose(bool condition, int if_so, int otherwise) {
    const int mask = -static_cast<int>(condition);
    return (if_so & mask) | (otherwise & ~mask);
  }

  /// Vector units divide only floats. The half keeps the true quotient 0.5 / divisor from any whole
  /// number, which two roundings of 2^-24 cannot cross while the value is below `exact_below`.
  static constexpr int quotient(int value, int divisor) {
    const float reciprocal = 1.0F / static_cast<float>(divisor);
    return static_cast<int>((static_cast<float>(value) + 0.5F) * reciprocal);
  }

  static constexpr int quotient_by_constant(int value, int divisor) {
    return quotient(value, divisor);
  }

  static constexpr int quotient_if(bool is_limited, int value, int divisor) {
    const int times = quotient(choose(is_limited, value, 0), std::max(1, divisor));
    return choose(is_limited, times, unlimited);
  }
};

} // namespace residency::inline model
