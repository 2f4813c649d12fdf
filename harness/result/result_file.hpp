#pragma once

#include "result/result.hpp"
#include "util/json_writer.hpp"

#include <string>
#include <string_view>

namespace residency::inline result {

constexpr std::string_view result_format = "residency-result";
constexpr int result_version = 2;

enum class Packing {
  none,            ///< Every point has all its keys.
  shared_outcomes, ///< Points with the same outcome refer to one copy of it.
};

/// A result file has a line for each point.
void write_result(JsonWriter &json, const Result &result, Packing packing = Packing::none);

/// To a file, atomically, or to a stream. Throws InputError.
void save_result(const std::string &path, const Result &result);

/// Several results as one JSON list.
void save_results(const std::string &path, const std::vector<Result> &results);
std::string result_text(const Result &result, Packing packing = Packing::none);

/// Both throw InputError, naming the file and the key, for anything that is not a whole result.
Result parse_result(const std::string &contents, const std::string &file_name);
Result read_result(const std::string &path);

/// The JSON files below `folder`, other than schemas and architecture files.
std::vector<std::string> results_under(const std::string &folder);

/// `inputs`, with each folder replaced by the results below it.
/// Throws InputError for a folder that has none.
std::vector<std::string> result_paths(const std::vector<std::string> &inputs);

struct NamedResult {
  std::string path;
  Result result;
};

/// Reads result_paths(inputs), on all cores.
std::vector<NamedResult> read_results(const std::vector<std::string> &inputs);

} // namespace residency::inline result
