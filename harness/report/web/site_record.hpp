#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace residency::report {

/// A comment for a site's index, with the checksum of each of its other files.
std::string record_of(const std::map<std::string, std::string> &contents_by_path);

/// Whether a file is a page or a figure by `report`.
bool is_by_report(const std::string &path);

/// The files that the last build of the site in `folder` wrote, and that nobody has changed since.
/// Only these may be removed, and no other data file may be replaced.
std::vector<std::filesystem::path> files_of_last_build(const std::filesystem::path &folder);

} // namespace residency::report
