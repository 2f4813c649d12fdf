#pragma once

#include "calculators/calculator.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <map>
#include <mutex>

namespace residency::python {

/// A chip that keeps its estimators, since setting one up costs far more than an answer.
class Gpu {
public:
  explicit Gpu(Chip chip) : m_chip(std::move(chip)) {}

  [[nodiscard]] const Chip &chip() const { return m_chip; }

  /// Throws InputError if the calculator does not cover the chip, or there is no such mode.
  [[nodiscard]] const Estimator &estimator(const calculators::Calculator &calculator,
                                           Mode mode) const {
    const std::scoped_lock lock{m_mutex};
    if (const auto known = m_estimators.find({&calculator, mode}); known != m_estimators.end()) {
      return known->second;
    }
    std::optional<Estimator> estimate = calculator.set_up_for(m_chip, mode);
    if (!estimate) {
      throw InputError(text("{} does not cover {}, so it has no answer", calculator.name,
                            m_chip.architecture.target));
    }
    return m_estimators.try_emplace({&calculator, mode}, *std::move(estimate)).first->second;
  }

private:
  Chip m_chip;
  mutable std::mutex m_mutex; ///< predict_many runs without the interpreter's lock.
  mutable std::map<std::pair<const calculators::Calculator *, Mode>, Estimator> m_estimators;
};

} // namespace residency::python
