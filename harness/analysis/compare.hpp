#pragma once

#include "result/result_file.hpp"

#include <span>
#include <string>
#include <vector>

namespace residency {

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
};

Difference difference_between(const Result &before, const Result &after);

/// Results that are the same in all that difference_between() looks at.
struct Group {
  std::vector<const NamedResult *> members;
};

/// The largest group first.
std::vector<Group> group_results(std::span<const NamedResult> results);

} // namespace residency
