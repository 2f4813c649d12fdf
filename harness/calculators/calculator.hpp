#pragma once

#include "model/estimator.hpp"

#include <span>
#include <string_view>

namespace residency::calculators {

/// The model, or our own version of another tool's rule.
struct Calculator {
  std::string_view name;
  std::string_view description;

  /// Nothing if the tool does not cover the chip. It reads only the chip's name and target, so that
  /// neither our table nor an architecture file can change its answers. Null for the model.
  std::optional<Rule> (*rule_for)(const Chip &chip, Mode mode) = nullptr;

  std::string_view checked_against{}; ///< The original whose answers the tests compare, if any.

  /// Nothing if it does not cover the chip. Throws InputError if there is no such mode.
  [[nodiscard]] std::optional<Estimator> set_up_for(const Chip &chip, Mode mode) const;
};

std::span<const Calculator> all_calculators();
const Calculator &the_model();

/// Throws InputError, with a suggestion.
const Calculator &calculator_named(std::string_view name);

/// The figure that LLVM prints, which does not round the register limits down to whole blocks.
int compiler_waves_per_simd(const Occupancy &occupancy);

} // namespace residency::calculators
