#pragma once

#include "hardware/axes.hpp"
#include "report/web/svg.hpp"

#include <functional>

namespace residency::report {

/// Thousands of dots would be a line. Both sides of each step stay, and a few between.
void thin_out(Series &series);

/// `series` with the height at every value of the axis from `first` to `last`.
Series staircase(Series series, const Axis &axis, int first, int last,
                 const std::function<double(int value)> &height_at);

} // namespace residency::report
