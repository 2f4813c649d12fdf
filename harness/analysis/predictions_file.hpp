#pragma once

#include "result/point_key.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace residency {

struct Predictions {
  std::vector<std::optional<double>> blocks_per_cu; ///< For each point of the result.
  std::vector<int> unmatched_rows;
};

/// Reads someone's own predictions from CSV as a spreadsheet saves it. Rows are matched to points
/// by their values, not their order. Throws InputError, naming the row and column of a bad cell.
Predictions read_predictions(std::string_view contents, const std::string &file_name,
                             const Result &result);

} // namespace residency
