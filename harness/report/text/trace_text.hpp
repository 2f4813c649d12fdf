#pragma once

#include "analysis/judge.hpp"

#include <string>

namespace residency::report {

/// The kernel's name without its arguments, and cut to fit a caption.
std::string short_name_of(const TracePeak &trace);

/// What a trace shows, how the model fares on it, and all that this assumes.
std::vector<std::string> trace_sentences(const Point &point, const analysis::Judge &judge);

/// What was taken for the resources that nothing gave. Empty if there are none.
std::string assumptions_sentence(const Point &point, Vendor vendor);

/// Those sentences, with each CU's peak.
std::string trace_text(const Point &point, const analysis::Judge &judge);

} // namespace residency::report
