#pragma once

#include "result/result_file.hpp"

#include <span>
#include <string>
#include <vector>

namespace residency::analysis {

/// How one result differs from another.
struct Difference {
  struct Property {
    std::string name;
    std::string before;
    std::string after;
  };
  struct ChangedPoint {
    const Point *before;
    const Point *after;
  };

  std::vector<Property> properties{};
  std::vector<ChangedPoint> points{};
  int common_points = 0;
  int only_before = 0;
  int only_after = 0;

  [[nodiscard]] bool is_none() const {
    return properties.empty() && points.empty() && only_before == 0 && only_after == 0;
  }
};

/// Results between which there is no difference.
struct Group {
  std::vector<const NamedResult *> members;
  Difference from_largest{};
};

/// The largest group first.
std::vector<Group> group_results(std::span<const NamedResult> results);

} // namespace residency::analysis
