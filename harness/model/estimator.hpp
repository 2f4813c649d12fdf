#pragma once

#include "model/occupancy.hpp"

#include <functional>
#include <optional>

namespace residency::inline model {

/// Another tool's rule, as a variation on the model's arithmetic.
struct Rule {
  Architecture believed; ///< Its own constants, already in the kernel's mode.

  /// The kernel with the register counts that it goes on to round. Empty if it takes the kernel's.
  std::function<Kernel(Kernel)> as_counted{};

  bool fails_without_waves = false; ///< It gives an error, not 0, where no wave's VGPRs fit.
};

/// The model or another rule, set up for one chip and mode.
class Estimator {
public:
  /// Both throw InputError if the chip has no such mode.
  static Estimator of_model(const Chip &chip, Mode mode);
  static Estimator of_rule(Rule rule, const Chip &chip, Mode mode);

  [[nodiscard, gnu::always_inline]] Occupancy operator()(const Kernel &kernel) const {
    return m_rule ? by_rule(*m_rule, kernel) : occupancy_of(m_actual, m_unit, kernel);
  }
  [[nodiscard]] bool is_an_answer(const Occupancy &occupancy) const;
  [[nodiscard]] std::string why_unlaunchable(const Kernel &kernel) const;
  [[nodiscard]] std::vector<std::string> doubts(const Kernel &kernel) const;

  /// The chip's own record, in this mode.
  [[nodiscard]] const Architecture &architecture() const { return m_actual; }
  [[nodiscard]] bool is_model() const { return !m_rule; }

private:
  Estimator(Architecture actual, std::optional<Rule> rule)
      : m_actual(std::move(actual)), m_unit(m_actual), m_rule(std::move(rule)) {}

  [[nodiscard]] Occupancy by_rule(const Rule &rule, const Kernel &kernel) const;

  Architecture m_actual;
  UnitLimits m_unit;
  std::optional<Rule> m_rule;
};

} // namespace residency::inline model
