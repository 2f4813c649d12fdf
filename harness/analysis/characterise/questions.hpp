#pragma once

#include "analysis/characterise/fit.hpp"

#include <string>
#include <vector>

namespace residency::analysis {

struct OpenQuestion {
  std::string question;
  std::string answer;
};

/// What these points say of the questions that the public sources leave open.
std::vector<OpenQuestion> open_questions(const Result &result, const Fit &fit);

} // namespace residency::analysis
