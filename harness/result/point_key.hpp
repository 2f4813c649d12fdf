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

/// The columns of keys in a CSV file. A setting has one only if some point has that setting, and
/// its cell is empty where it is unset.
class KeyColumns {
public:
  KeyColumns() {
    std::ranges::transform(all_axes, m_is_shown.begin(),
                           [](const Axis &axis) { return axis.kind != AxisKind::setting; });
  }

  void add_those_of(const Request &request) {
    for (const Axis *setting : setting_axes) {
      m_is_shown.at(setting - all_axes.data()) |= setting->is_set_in(request);
    }
  }

  void add_those_of(const Result &result) {
    for (const Point &point : result.points) {
      add_those_of(point.request);
    }
  }

  [[nodiscard]] std::string headings() const {
    return row([](std::size_t index) { return all_axes.at(index).key; });
  }

  [[nodiscard]] std::string cells(const PointKey &key) const {
    return row([&](std::size_t index) {
      const Axis &axis = all_axes.at(index);
      const bool is_empty = axis.kind == AxisKind::setting && key.at(index) == axis.unset;
      return is_empty ? "" : std::to_string(key.at(index));
    });
  }

private:
  template <class Cell> [[nodiscard]] std::string row(Cell cell_at) const {
    std::string line;
    for (std::size_t index = 0; index < all_axes.size(); ++index) {
      if (m_is_shown.at(index)) {
        line.append(index == 0 ? "" : ",").append(cell_at(index));
      }
    }
    return line;
  }

  std::array<bool, all_axes.size()> m_is_shown{};
};

/// The columns that describe a second kernel, each with a comma before it.
inline std::string second_kernel_headings() {
  std::string headings;
  for (const Axis *axis : kernel_axes) {
    headings += text(",beside_{}", axis->key);
  }
  return text("{},beside_{}", headings, departed_key);
}

inline std::string second_kernel_cells(const Request &pair) {
  const Request second = pair.second();
  std::string cells;
  for (const Axis *axis : kernel_axes) {
    const bool is_empty =
        !pair.beside || (axis->kind == AxisKind::setting && !axis->is_set_in(second));
    cells += is_empty ? "," : text(",{}", axis->of(second));
  }
  return cells + (pair.beside ? text(",{}", pair.beside->departed_waves) : ",");
}

} // namespace residency::inline result
