#pragma once

#include "result/result.hpp"

#include <string>
#include <string_view>

namespace residency {

constexpr std::string_view result_format = "residency-result";
constexpr int result_version = 1;

enum class Packing {
  none,            ///< Every point has all its keys.
  shared_outcomes, ///< Points with the same outcome refer to one copy of it.
};

/// The text of a result file, with a line for each point.
std::string result_text(const Result &result, Packing packing = Packing::none);

/// Both throw InputError, naming the file and the key, for anything that is not a whole result.
Result parse_result(std::string_view contents, const std::string &file_name);
Result read_result(const std::string &path);

/// `inputs`, with each folder replaced by the JSON files below it, other than schemas and
/// architecture files. Throws InputError for a folder that has none.
std::vector<std::string> result_paths(const std::vector<std::string> &inputs);

struct NamedResult {
  std::string path;
  Result result;
};

/// Reads result_paths(inputs), on all cores.
std::vector<NamedResult> read_results(const std::vector<std::string> &inputs);

} // namespace residency
