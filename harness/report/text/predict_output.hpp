#pragma once

#include "analysis/predict_question.hpp"

#include <string>

namespace residency::report {

std::string predict_text(const analysis::PredictQuestion &question,
                         const analysis::PredictAnswer &answer);
std::string predict_json(const analysis::PredictQuestion &question,
                         const analysis::PredictAnswer &answer);

} // namespace residency::report
