#pragma once

#include "measure/measurer.hpp"

#include <functional>

namespace residency {

/// A result with no points yet, and `requests` pending.
Result begin_result(const Measurer &measurer, std::vector<Request> requests, std::string suite);

/// Throws InputError unless new points from `measurer` belong in `result`.
void require_same_setup(const Result &result, const Measurer &measurer);

/// Measures the pending points, for as long as `go_on` allows. `result` stays whole if this throws.
void run_sweep(Measurer &measurer, Result &result,
               const std::function<bool(std::size_t done, std::size_t total)> &go_on = {});

} // namespace residency
