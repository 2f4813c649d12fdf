#pragma once

#include "hardware/architecture.hpp"

#include <map>
#include <span>

namespace residency::analysis {

/// A calculator's answer for one kernel.
struct Answered {
  Kernel kernel;
  double blocks_per_cu = 0;
};

/// Tries the known ways of getting occupancy wrong, alone and together, on the model's record. A
/// combination counts only if it then gives every one of a calculator's answers, right or wrong.
class MistakeFinder {
public:
  /// The search is quickest if the answers that differ from the model's come first.
  MistakeFinder(Architecture record, std::span<const Answered> answers);

  /// What makes one of those answers differ from the model's, such as "it does
  /// not round LDS up to its granule". Nothing if its answers do not establish that.
  std::optional<std::string> cause_for(const Answered &answer);

private:
  using Combination = unsigned; ///< A bit for each known mistake.

  [[nodiscard]] int blocks_with(Combination mistakes, const Kernel &kernel) const;
  [[nodiscard]] Combination those_that_matter(Combination mistakes, const Answered &answer) const;

  Architecture m_record;
  std::vector<Combination> m_explanations; ///< None contains another.
  std::map<std::vector<Combination>, std::string> m_sentences;
};

} // namespace residency::analysis
