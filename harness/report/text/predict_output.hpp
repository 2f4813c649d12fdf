#pragma once

#include "analysis/predict_question.hpp"
#include "util/json_output.hpp"

#include <string>

namespace residency::report {

/// What holds a device below the sum of its CUs, as lines. Empty if nothing does.
std::string device_remarks(const Chip &chip, const analysis::DeviceTotal &total,
                           long long waves_per_block);

/// What a unit of the GPU has, and whose rule is applied. A blank line follows.
std::string heading_text(const analysis::PredictQuestion &question, const Architecture &limits);

std::string predict_text(const analysis::PredictQuestion &question,
                         const analysis::PredictAnswer &answer);
Json predict_json(const analysis::PredictQuestion &question, const analysis::PredictAnswer &answer);

} // namespace residency::report
