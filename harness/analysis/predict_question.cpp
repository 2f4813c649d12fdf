#include "analysis/predict_question.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

/// Sets the kernel's block to the size that is recommended first.
BlockSizes choose_block(const Estimator &estimate, const PredictQuestion &question,
                        Kernel &kernel) {
  const int most = std::min(question.most_block, estimate.architecture().threads_per_block);
  const std::vector<int> sizes =
      block_sizes_between(estimate, question.least_block, std::max(most, question.least_block));
  BlockSizes tried{.best = best_block_sizes(estimate, kernel, sizes)};
  for (const int size : sizes) {
    kernel.block = size;
    tried.rows.push_back({size, estimate(kernel), std::ranges::count(tried.best, size) != 0});
  }
  kernel.block = tried.best.empty() ? sizes.front() : tried.best.front();
  std::ranges::sort(tried.best);
  return tried;
}

Budget budget_of(const Estimator &estimate, const PredictQuestion &question, const Kernel &kernel) {
  const int blocks = question.wanted_blocks_per_cu.value_or(
      blocks_for(estimate, kernel, question.wanted_waves_per_simd.value_or(1)));
  if (const std::optional<Kernel> most = budget_for(estimate, kernel, blocks)) {
    return {*most, blocks, launch_bound_for(estimate, *most, blocks)};
  }
  const Vendor vendor = estimate.architecture().vendor;
  const Vocabulary words = vocabulary_of(vendor);
  const Occupancy best = estimate(without_pressure(kernel));
  throw InputError(
      text("no kernel reaches that with blocks of {} threads on {}: the most is {} ({} "
           "{}s per {}), limited by {}",
           kernel.block, question.chip.name, counted(best.blocks_per_cu, "block"),
           decimal(best.waves_per_simd()), words.wave, words.simd,
           joined(limiter_names(best, vendor), " and ")));
}

std::vector<Prediction::Step> steps_of(const Estimator &estimate, const Kernel &kernel) {
  std::vector<Prediction::Step> steps;
  for (const Kernel &budget : ladder_of(estimate, kernel)) {
    steps.push_back({budget, estimate(budget)});
  }
  return steps;
}

/// The blocks that the fullest CU is dealt.
int most_first_blocks(const PredictQuestion &question, const std::optional<DeviceTotal> &device) {
  if (!question.first_grid) {
    return max_block_threads;
  }
  if (!device) {
    throw InputError(
        text("--grid needs a device, such as mi300x: {} has no number of CUs", question.chip.name));
  }
  return divide_up(*question.first_grid, device->on_these_streams.cus);
}

} // namespace

DeviceTotal device_total(const Chip &chip, const Request &request, const Occupancy &occupancy) {
  const std::optional<int> queue_waves = waves_per_engine_per_queue(chip, request.kernel);
  return {.on_these_streams = on_device(chip, occupancy, request),
          .on_every_queue = on_device(chip, occupancy,
                                      {.kernel = request.kernel, .streams = chip.hardware_queues}),
          .waves_per_engine_per_queue = queue_waves,
          .queue_limit_is_unknown = queue_waves && !chip.engines};
}

PredictQuestion about(PredictQuestion question, const Request &request) {
  question.kernel = request.kernel;
  question.streams = request.streams;
  question.beside = request.beside;
  return question;
}

PredictAnswer answer_to(const PredictQuestion &question) {
  const calculators::Calculator &calculator = *question.calculator;
  const std::optional<Estimator> estimate =
      calculator.set_up_for(question.chip, question.kernel.mode);
  if (!estimate) {
    throw InputError(text("{} does not cover {}, so it has no answer", calculator.name,
                          question.chip.architecture.target));
  }
  PredictAnswer answer{estimate->architecture()};
  const Architecture &limits = answer.limits;

  Kernel kernel = question.kernel;
  const bool block_is_open = kernel.block == 0;
  if (block_is_open) {
    // One wave for each SIMD makes a block the same as a wave per SIMD.
    kernel.block = std::min(limits.simds_per_cu * limits.wave_size, limits.threads_per_block);
  }
  require_possible(limits, kernel);
  if (question.wants_limits) {
    answer.ladder = steps_of(*estimate, kernel);
  }
  if (question.wanted_blocks_per_cu || question.wanted_waves_per_simd) {
    answer.budget = budget_of(*estimate, question, kernel);
    kernel = answer.budget->kernel;
  } else if (block_is_open) {
    answer.block_sizes = choose_block(*estimate, question, kernel);
  }

  answer.prediction = prediction_for(*estimate, kernel);
  const Occupancy &occupancy = answer.prediction.occupancy;
  if (!estimate->is_an_answer(occupancy)) {
    throw InputError(text("{} has no answer: it fails where it believes that no wave's VGPRs fit",
                          calculator.name));
  }
  std::ranges::copy(doubts_above_a_cu(question.chip, kernel, occupancy),
                    std::back_inserter(answer.prediction.doubts));
  if (calculator.name == "llvm-22") {
    answer.compiler_waves_per_simd = calculators::compiler_waves_per_simd(occupancy);
  }
  if (question.chip.cus != 0) {
    answer.device =
        device_total(question.chip, {.kernel = kernel, .streams = question.streams}, occupancy);
  }
  if (question.beside) {
    if (!estimate->is_model()) {
      throw InputError(text("{} has no answer for two kernels", calculator.name));
    }
    answer.beside = answer_beside(*estimate, {.kernel = kernel, .beside = question.beside},
                                  most_first_blocks(question, answer.device));
  }
  return answer;
}

} // namespace residency::analysis
