#pragma once

#include "analysis/predict_question.hpp"
#include "python/arguments.hpp"
#include "python/gpu.hpp"

#include <memory>

namespace residency::python {

/// The arguments of `predict` that are not axes.
struct PredictOptions {
  py::handle calculator;
  py::handle waves_per_simd;
  py::handle blocks_per_cu;
  py::handle block_range;
  bool wants_limits = false;
};

/// One call of `predict`. Most callers read only the occupancy, so the rest waits to be asked for.
class Question {
public:
  /// Throws InputError if there is no answer.
  Question(std::shared_ptr<const Gpu> gpu, const py::dict &axes, const PredictOptions &options);

  [[nodiscard]] const Occupancy &occupancy() const { return m_occupancy; }

  /// What the command line prints, with and without --json.
  [[nodiscard]] std::string answer_json() const;
  [[nodiscard]] std::string answer_text() const;

private:
  [[nodiscard]] analysis::PredictQuestion with_chip() const;
  [[nodiscard]] Occupancy find_occupancy() const;

  std::shared_ptr<const Gpu> m_gpu;
  analysis::PredictQuestion m_question; ///< Without its chip, which is slow to copy.
  Occupancy m_occupancy;
};

} // namespace residency::python
