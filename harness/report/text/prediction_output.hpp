#pragma once

#include "analysis/prediction.hpp"
#include "util/json_output.hpp"

#include <string>

namespace residency::report {

/// What a kernel takes of each resource.
Json pressure_json(const Kernel &kernel);

/// The keys that `predict` and `inspect` share.
Json prediction_json(const analysis::Prediction &prediction);

/// "cut 3 VGPRs to reach 5 waves", in waves per SIMD. Empty if no shedding helps.
std::string next_step_text(const analysis::Prediction &prediction);

/// The answer, the bound from each resource, the next step and any doubt, for a terminal.
std::string prediction_text(const analysis::Prediction &prediction);

} // namespace residency::report
