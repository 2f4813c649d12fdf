#pragma once

#include "hardware/axes.hpp"
#include "result/result.hpp"

namespace residency::inline result {

/// A request's value on every axis, with the wave size spelled out, as CSV and JSON reports give
/// it.
using PointKey = std::array<int, all_axes.size()>;

inline PointKey key_of(const DeviceIdentity &device, Request request) {
  request.kernel.mode.wave_size = wave_size_in(device, request.kernel.mode);
  PointKey key{};
  std::ranges::transform(all_axes, key.begin(), [&](const Axis &axis) { return axis.of(request); });
  return key;
}

/// The headings of a key's columns.
constexpr auto key_headings() {
  std::array<std::string_view, all_axes.size()> headings{};
  std::ranges::transform(all_axes, headings.begin(), &Axis::key);
  return headings;
}

} // namespace residency::inline result
