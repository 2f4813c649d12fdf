#pragma once

#include "analysis/beside_answer.hpp"
#include "util/json_output.hpp"

namespace residency::report {

/// "cut 3 VGPRs from the first, or hold it to 2 blocks per CU". Empty if nothing helps.
std::string next_step_text(const analysis::BesideAnswer &answer);

std::string beside_text(const analysis::BesideAnswer &answer);
Json beside_json(const analysis::BesideAnswer &answer);

} // namespace residency::report
