#pragma once

#include "analysis/prediction.hpp"

#include <optional>
#include <string>

namespace residency {

/// What `predict` was asked.
struct PredictQuestion {
  Chip chip;
  const Calculator *calculator = &the_model();
  Kernel kernel{}; ///< Its block is 0 if that is to be chosen.
  int least_block = 1;
  int most_block = max_block_threads;
  int streams = 1;
  std::optional<double> wanted_waves_per_simd{};
  std::optional<int> wanted_blocks_per_cu{};
  bool wants_limits = false;
};

/// The whole answer, as JSON or for a terminal. Throws InputError if there is none.
std::string predict_answer(const PredictQuestion &question, bool as_json);

} // namespace residency
