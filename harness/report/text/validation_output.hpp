#pragma once

#include "analysis/validation.hpp"
#include "util/output.hpp"

namespace residency {

std::string validation_text(const Validation &validation);

/// Only the scoreboard, and the notes that must go with it.
std::string validation_markdown(const Validation &validation);

void write_validation_json(const Validation &validation, const Sink &sink);

} // namespace residency
