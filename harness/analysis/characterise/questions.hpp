#pragma once

#include "analysis/characterise/fitter.hpp"

#include <string>
#include <vector>

namespace residency {

struct Answer {
  std::string question;
  std::string answer;
};

/// What these points say of the questions that the public sources leave open.
std::vector<Answer> open_questions(const Result &result, const Fit &fit);

/// Where the points contradict what the runtime advertises, as sentences.
std::vector<std::string> runtime_contradictions(const Result &result, const Fit &fit);

/// Whether the points rule out the value that `reference` has for this constant.
bool rules_out(const Constant &constant, const Chip &reference, const Result &result);

} // namespace residency
