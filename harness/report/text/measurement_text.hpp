#pragma once

#include "analysis/judge.hpp"

#include <string>

namespace residency::report {

/// Every point beside the model and the runtime, for a terminal.
std::string measurement_text(const Result &result, const analysis::Judge &judge);

} // namespace residency::report
