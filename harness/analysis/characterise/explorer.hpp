#pragma once

#include "measure/measurer.hpp"

#include <functional>

namespace residency {

constexpr std::size_t most_explored_points = 600;

/// Adds to `result` the points that it takes to infer the device's constants, and others to check
/// them. It searches for steps, and then measures wherever two settings that still fit would
/// differ. `go_on` can stop it. `result` stays whole if this throws.
void explore(Measurer &measurer, Result &result,
             const std::function<bool(std::size_t done, std::size_t most)> &go_on = {});

} // namespace residency
