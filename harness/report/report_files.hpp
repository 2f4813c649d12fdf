#pragma once

#include "result/result_file.hpp"

#include <optional>

namespace residency::report {

struct ReportPlaces {
  std::string output; ///< FILE.html, FILE.md, FILE.csv, a folder for a site, or a stream.
  std::string svg_folder;
  std::string waves_csv; ///< Either may be empty.
};

/// Throws InputError if the output is of no kind that can be written.
void require_known_form(const ReportPlaces &places);

/// A site inside a folder of results has copies of them, which must not count again when it is
/// rebuilt.
std::vector<NamedResult> without_own_copies(std::vector<NamedResult> named,
                                            const ReportPlaces &places);

/// Writes a report, and returns its files. A site loses those of its last build that it no longer
/// has. It throws InputError, having written nothing, if one would replace a result, one of
/// `other_inputs`, or a file that is not a report's own.
std::vector<std::string> write_report(const std::vector<NamedResult> &named,
                                      const std::optional<Chip> &constants,
                                      const ReportPlaces &places,
                                      std::vector<std::string> other_inputs);

std::string report_markdown(const std::vector<NamedResult> &named,
                            const std::optional<Chip> &constants);

} // namespace residency::report
