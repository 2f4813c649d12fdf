#pragma once

#include "result/result.hpp"

namespace residency::report {

/// A row for each point, with the model's answer.
std::string results_csv(const std::vector<const Result *> &results,
                        const std::optional<Chip> &constants);

} // namespace residency::report
