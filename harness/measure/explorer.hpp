#pragma once

#include "measure/run.hpp"

namespace residency::measure {

constexpr std::size_t most_explored_points = 600;

/// Measures the points that it takes to infer the device's constants, and others to check them. It
/// searches for steps, and then measures wherever two settings that still fit would differ.
Run explore(Measurer &measurer, const GoOn &go_on = {});

} // namespace residency::measure
