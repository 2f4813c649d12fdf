#pragma once

#include "analysis/beside_answer.hpp"
#include "calculators/calculator.hpp"
#include "model/device_fill.hpp"

#include <optional>

namespace residency::analysis {

/// What `predict` was asked.
struct PredictQuestion {
  Chip chip;
  const calculators::Calculator *calculator = &calculators::the_model();
  Kernel kernel{}; ///< Its block is 0 if that is to be chosen.
  int least_block = 1;
  int most_block = max_block_threads;
  int streams = 1;
  std::optional<double> wanted_waves_per_simd{};
  std::optional<int> wanted_blocks_per_cu{};
  bool wants_limits = false;
  std::optional<Beside> beside{};
  std::optional<int>
      first_grid{}; ///< Beside which the second kernel runs. It needs a whole device.
};

/// The block sizes that were tried, where the question left that open.
struct BlockSizes {
  struct Row {
    int block = 0;
    Occupancy occupancy;
    bool is_best = false;
  };

  std::vector<Row> rows;
  std::vector<int> best; ///< Rising. Empty if none can launch.
};

/// The most that a kernel can have at the occupancy that was asked for.
struct Budget {
  Kernel kernel;
  int blocks_per_cu = 0;
  int launch_bound = 0; ///< The second argument of __launch_bounds__.
};

struct DeviceTotal {
  DeviceOccupancy on_these_streams;
  DeviceOccupancy on_every_queue;
  std::optional<int> waves_per_engine_per_queue{};
  bool queue_limit_is_unknown = false; ///< There is one, but the number of engines is not known.
};

DeviceTotal device_total(const Chip &chip, const Request &request, const Occupancy &occupancy);

struct PredictAnswer {
  Architecture limits; ///< In the kernel's mode.
  std::optional<BlockSizes> block_sizes{};
  std::optional<Budget> budget{};
  Prediction prediction{};
  std::optional<int> compiler_waves_per_simd{};
  std::optional<DeviceTotal> device{};
  std::optional<std::vector<Prediction::Step>> ladder{};
  std::optional<BesideAnswer> beside{};
};

/// The question with the kernels and streams of `request`.
PredictQuestion about(PredictQuestion question, const Request &request);

/// Throws InputError if there is no answer.
PredictAnswer answer_to(const PredictQuestion &question);

} // namespace residency::analysis
