#pragma once

#include "result/result.hpp"
#include "util/error.hpp"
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

struct IsArchitectureFile : InputError {
  using InputError::InputError;
};

/// Both throw InputError, naming the file and the key, for anything that is not a whole result.
Result parse_result(const std::string &contents, const std::string &file_name);
Result read_result(const std::string &path);

struct NamedResult {
  std::string path;
  Result result;
};

/// What some files and folders hold.
struct Holdings {
  std::vector<NamedResult> results{};
  std::vector<std::string> architecture_files{};
};

/// Reads these files, and the JSON files below these folders, on all cores.
Holdings read_holdings(const std::vector<std::string> &inputs);

/// As read_holdings, but throws InputError for a file that is no result or a folder that has none.
std::vector<NamedResult> read_results(const std::vector<std::string> &inputs);

/// Leaves out the later copies of a file that was named twice, or also through its folder.
std::vector<NamedResult> each_file_once(std::vector<NamedResult> results);

} // namespace residency::inline result
