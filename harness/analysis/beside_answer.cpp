#include "analysis/beside_answer.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

namespace residency::analysis {

BesideAnswer answer_beside(const Estimator &model, const Request &pair, int most_first_blocks) {
  const Architecture &limits = model.architecture();
  const Kernel second = pair.second().kernel;
  const int blocks_that_fit = model(pair.kernel).blocks_per_cu;
  BesideAnswer answer{first_of(pair, std::min(blocks_that_fit, most_first_blocks)), {}};
  try {
    answer.second = prediction_for(model, second);
  } catch (const InputError &error) {
    throw InputError(text("in --beside: {}", error.what()));
  }
  answer.second.occupancy = occupancy_beside(limits, answer.first, second);
  answer.second.doubts = doubts_beside(limits, answer.first, second);
  answer.second.next.reset();

  const int one_more = answer.second.occupancy.blocks_per_cu + 1;
  for (int blocks = 0; blocks <= blocks_that_fit; ++blocks) {
    const int fit = occupancy_beside(limits, first_of(pair, blocks), second).blocks_per_cu;
    answer.blocks_by_first_blocks.push_back(fit);
    if (fit >= one_more && blocks < answer.first.blocks) {
      answer.fewer_first_blocks = blocks;
    }
  }
  answer.leaner_first = leaner_first(limits, answer.first, second, one_more);
  return answer;
}

} // namespace residency::analysis
