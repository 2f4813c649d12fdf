#pragma once

#include "analysis/device_results.hpp"

#include <map>

namespace residency::report {

/// A point, with the result that it is from.
struct Sighting {
  const Point *point;
  const analysis::JudgedResult *run;
};

/// Points of one device that differ along one axis alone.
struct Slice {
  Request fixed; ///< With that axis unset, and any fixed grid spelled out.
  std::multimap<int, Sighting> by_value{}; ///< Several results may have the same point.

  [[nodiscard]] const analysis::JudgedResult &run() const { return *by_value.begin()->second.run; }
  [[nodiscard]] int first() const { return by_value.begin()->first; }
  [[nodiscard]] int last() const { return by_value.rbegin()->first; }
};

/// The best slice. Against block size, also the best on another number of streams.
std::vector<Slice> slices_to_plot(const Axis &axis, const analysis::DeviceResults &device);

/// For each device, its best slice at the one block size that most of them have. One that lacks
/// that size gets none.
std::vector<std::optional<Slice>>
slices_to_overlay(const Axis &axis, std::span<const analysis::DeviceResults> devices);

} // namespace residency::report
