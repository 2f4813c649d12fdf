#pragma once

#include "analysis/judge.hpp"

#include <string>

namespace residency {

/// Every point beside the model and the runtime, for a terminal.
std::string measurement_text(const Result &result, const Judge &judge);

} // namespace residency
