#pragma once

#include "cli/command.hpp"
#include "measure/run.hpp"

namespace residency::cli {

/// Saves a run, unless `output` is empty, and says on standard error how it ended and where it
/// went. Returns the exit status that this calls for.
Exit save_and_report(const measure::Run &run, const std::string &output,
                     const std::string &resumed_from = {});

} // namespace residency::cli
