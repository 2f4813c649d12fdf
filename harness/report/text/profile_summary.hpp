#pragma once

#include "analysis/profile/profile_explanation.hpp"

// The sentences about a profile, which the terminal, the page and the JSON share. None names a
// file.
namespace residency::report {

constexpr std::string_view occupancy_caveat =
    "More occupancy is not always faster: a kernel that is bound by memory or arithmetic, or that "
    "spills to fit, may gain nothing. Time any change.";

/// "12.3%"
std::string percent_text(double share);

/// "1.25 ms"
std::string duration_text(long long ns);

/// "mi300x (gfx942, 304 CUs)"
std::string chip_text(const Chip &chip);

std::string_view bound_label(analysis::BoundBy bound_by, Vendor vendor);

/// "GPU time", or "launches" if there are no times.
std::string_view share_basis(const analysis::ProfileExplanation &explanation);

std::string profile_headline(const analysis::ProfileExplanation &explanation);

/// Faults of the files, and means above the ceiling.
std::vector<std::string> profile_warnings(const analysis::ProfileExplanation &explanation);

std::string advice_subject(const analysis::Advice &advice,
                           const analysis::ProfileExplanation &explanation);
std::string advice_text(const analysis::Advice &advice,
                        const analysis::ProfileExplanation &explanation);
std::string_view no_advice_text(const analysis::ProfileExplanation &explanation);

/// What the profile lacks, with the share that each thing touches.
std::vector<std::string> gap_sentences(const analysis::ProfileExplanation &explanation);

} // namespace residency::report
