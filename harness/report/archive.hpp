#pragma once

#include "result/result_file.hpp"

#include <string>

// The layout of results/.

namespace residency {

/// "amd/gfx942/instinct-mi300x-304cu/hip-6.3.42134-amdgpu-6.10.5-full.json". No name in the result
/// can lead outside the folder.
std::string archive_path(const Result &result);

/// The file as published: with no raw records, and packed if it is large.
std::string archive_text(Result result);

/// `readme` with its index table, which lies between two marker comments, made afresh.
std::string with_index(const std::string &readme, const std::vector<NamedResult> &published,
                       const std::string &folder);

} // namespace residency
