#pragma once

#include "hardware/architecture.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace residency {

enum class Confidence { unique, ambiguous, not_limiting, contradictory };

constexpr auto names_of(Confidence /*tag*/) {
  return std::to_array<std::string_view>({"unique", "ambiguous", "not-limiting", "contradictory"});
}

/// What the points say of one constant.
struct Constant {
  std::string key; ///< As in the architecture file.
  Confidence confidence = Confidence::unique;
  int value = 0;
  std::vector<int> candidates{};
  bool may_be_higher = false;        ///< The points give only a lower bound.
  std::vector<std::size_t> points{}; ///< Those that fix it, or that no setting explains.
};

struct Fit {
  Chip chip;
  std::vector<Constant> constants{};
  bool engines_stall = false;
  int checked = 0; ///< Points that the fit did not use.
  std::vector<std::size_t> unexplained{};

  [[nodiscard]] Constant &constant(std::string_view key) {
    return *std::ranges::find(constants, key, &Constant::key);
  }
  [[nodiscard]] const Constant &constant(std::string_view key) const {
    return *std::ranges::find(constants, key, &Constant::key);
  }
};

/// Unique if `value` is the only candidate, and otherwise ambiguous.
Constant one_of(std::string key, int value, std::set<int> candidates,
                std::vector<std::size_t> points);

std::string key_for(int Architecture::*member);

/// A constant of `chip` by its key in the architecture file.
int value_of(const Chip &chip, std::string_view key);

} // namespace residency
