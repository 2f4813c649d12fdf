#pragma once

#include "analysis/predict_question.hpp"

#include <string>

namespace residency {

std::string predict_text(const PredictQuestion &question, const PredictAnswer &answer);
std::string predict_json(const PredictQuestion &question, const PredictAnswer &answer);

} // namespace residency
