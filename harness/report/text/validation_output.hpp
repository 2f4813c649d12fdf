#pragma once

#include "analysis/validation.hpp"
#include "util/output.hpp"

namespace residency::report {

std::string validation_text(const analysis::Validation &validation);

/// Only the scoreboard, and the notes that must go with it.
std::string validation_markdown(const analysis::Validation &validation);

void write_validation_json(const analysis::Validation &validation, const Sink &sink);

} // namespace residency::report
