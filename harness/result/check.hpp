#pragma once

#include "util/names.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace residency::inline result {

enum class Outcome { passed, failed, skipped };

constexpr auto names_of(Outcome /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "skipped"});
}

/// One line of the self-test.
struct Check {
  std::string name;
  Outcome outcome = Outcome::passed;
  std::string detail{};
};

inline bool none_failed(const std::vector<Check> &checks) {
  return std::ranges::count(checks, Outcome::failed, &Check::outcome) == 0;
}

} // namespace residency::inline result
