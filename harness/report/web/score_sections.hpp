#pragma once

#include "analysis/device_results.hpp"
#include "report/web/document.hpp"

namespace residency::report {

/// The table, and whose versions of other tools' rules it scores.
void add_scoreboard(Document &document, std::span<const analysis::Score> scores);

/// What each of a scoreboard's columns means.
void add_verdict_terms(Document &document);

/// Who is wrong about this device, on what, and why.
void add_disagreements(Document &document, const analysis::DeviceResults &device);

} // namespace residency::report
