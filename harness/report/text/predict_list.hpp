#pragma once

#include "analysis/predict_question.hpp"

#include <span>

namespace residency::report {

enum class ListForm { table, csv, json };

/// The answers to `question` about each of `requests`. Throws InputError if any has none.
std::string predictions_list(const analysis::PredictQuestion &question,
                             std::span<const Request> requests, ListForm form);

} // namespace residency::report
