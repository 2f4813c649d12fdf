#pragma once

#include <numeric>

namespace residency::inline util {

/// A value at which `holds` is true, and false at the next. It is taken to be true at `low` and
/// false at `high`, and is asked only about the values between.
template <class Holds>
int last_that_holds(int low, int high, Holds holds) { // NOLINT(misc-no-recursion): `holds` may.
  while (high - low > 1) {
    const int middle = std::midpoint(low, high);
    if (holds(middle)) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

} // namespace residency::inline util
