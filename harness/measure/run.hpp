#pragma once

#include "measure/measurer.hpp"

#include <functional>

// A run is a sweep or an exploration, which keeps what it has measured however it ends.
namespace residency::measure {

/// Is told of each point before it is measured, and returns whether to go on.
using GoOn = std::function<bool(std::size_t done, std::size_t total)>;

enum class Ending { finished, interrupted, device_failed, out_of_memory };

struct Run {
  Result result;
  std::size_t earlier_points = 0; ///< Those that it resumed from.
  Ending ending = Ending::finished;
  std::string failure{}; ///< Why the device failed.

  [[nodiscard]] std::span<const Point> new_points() const {
    return std::span{result.points}.subspan(earlier_points);
  }
};

/// A result with no points yet, and `requests` pending. Throws InputError if they would keep too
/// many records.
Result begin_result(const Measurer &measurer, std::vector<Request> requests, std::string suite);

/// Readies an unfinished result for points from `measurer`. Throws InputError unless they belong.
Result resume_result(const Measurer &measurer, Result unfinished);

/// Calls `add_points`, which returns whether it finished, and notes how that ended.
Run run_to_the_end(const Measurer &measurer, Result result,
                   const std::function<bool(Result &)> &add_points);

/// Measures the pending points, for as long as `go_on` allows.
Run run_sweep(Measurer &measurer, Result result, const GoOn &go_on = {});

} // namespace residency::measure
