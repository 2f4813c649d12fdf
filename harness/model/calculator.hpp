#pragma once

#include "model/occupancy.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace residency {

/// The model, or another tool's rule written as a variation on the model's arithmetic.
struct Calculator {
  std::string_view name;
  std::string_view description;

  /// Changes the constants, already in the kernel's mode, to those that the tool believes. Returns
  /// false if it does not cover the chip.
  bool (*adapt)(const Chip &chip, Architecture &believed);

  /// The SGPR count that the tool goes on to round. Null if it takes the kernel's own.
  int (*counted_sgprs)(const Architecture &believed, int sgprs) = nullptr;
};

std::span<const Calculator> all_calculators();
const Calculator &the_model();

/// Throws InputError, with a suggestion.
const Calculator &calculator_named(std::string_view name);

/// One calculator, set up for one chip and mode.
class Estimator {
public:
  /// Nothing if the calculator does not cover the chip. Throws InputError if there is no such mode.
  static std::optional<Estimator> of(const Calculator &calculator, const Chip &chip, Mode mode);
  static Estimator of_model(const Chip &chip, Mode mode);

  [[nodiscard]] Occupancy operator()(const Kernel &kernel) const;
  [[nodiscard]] std::string why_unlaunchable(const Kernel &kernel) const;
  [[nodiscard]] std::vector<std::string> doubts(const Kernel &kernel) const;

  /// The model's record, in this mode.
  [[nodiscard]] const Architecture &architecture() const { return m_actual; }
  [[nodiscard]] bool is_model() const { return m_calculator == &the_model(); }

private:
  Estimator(const Calculator &calculator, const Architecture &architecture)
      : m_calculator(&calculator), m_actual(architecture), m_believed(architecture) {}
  [[nodiscard]] Kernel as_counted(Kernel kernel) const;

  const Calculator *m_calculator;
  Architecture m_actual;
  Architecture m_believed;
};

/// The figure that LLVM prints, which does not round the register limits down to whole blocks.
int compiler_waves_per_simd(const Occupancy &occupancy);

} // namespace residency
