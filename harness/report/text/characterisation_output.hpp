#pragma once

#include "analysis/characterise/characterisation.hpp"

#include <string>

namespace residency::report {

/// The inferred constants beside the built-in ones, and the findings, for a terminal.
std::string characterisation_text(const Result &result, const analysis::Characterisation &found);

/// The architecture file. If the fit is contradictory, it has the findings and no constants.
std::string characterisation_json(const Result &result, const analysis::Characterisation &found);

} // namespace residency::report
