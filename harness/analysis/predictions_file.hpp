#pragma once

#include "result/result_file.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace residency::analysis {

/// Blocks per CU, for each point of one result.
using PredictedBlocks = std::vector<std::optional<double>>;

struct Predictions {
  std::vector<PredictedBlocks> by_result;
  std::vector<int> unmatched_rows;
};

/// The CSV to fill in, with a row for each point that can judge an answer. For results from several
/// devices, its first two columns say which.
std::string predictions_template(std::span<const NamedResult> results);

/// Reads someone's own predictions from CSV as a spreadsheet saves it. Rows are matched to points
/// by their values, not their order. Throws InputError, naming the row and column of a bad cell.
Predictions read_predictions(std::string_view contents, const std::string &file_name,
                             std::span<const NamedResult> results);

} // namespace residency::analysis
