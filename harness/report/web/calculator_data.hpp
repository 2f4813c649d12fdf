#pragma once

#include "hardware/architecture.hpp"
#include "util/json_output.hpp"

#include <span>

namespace residency::report {

/// Every answer of the model for these chips, in the form that assets/answers.js reads.
Json calculator_data(std::span<const Chip> chips);

/// How the page's address names a mode of this record: "wave32-wgp". Throws InputError if the
/// record has no such mode.
std::string mode_name(const Architecture &architecture, Mode mode);

} // namespace residency::report
