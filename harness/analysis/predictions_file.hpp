#pragma once

#include "result/result.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace residency {

/// The columns that say which point a row is about, as `--template` writes them.
constexpr auto point_columns = std::to_array<std::string_view>(
    {"block", "streams", "vgprs", "agprs", "sgprs", "lds", "wave_size", "cu_mode"});

using PointKey = std::array<int, point_columns.size()>;

PointKey key_of(const DeviceIdentity &device, const Request &request);

struct Predictions {
  std::vector<std::optional<double>> blocks_per_cu; ///< For each point of the result.
  std::vector<int> unmatched_rows;
};

/// Reads someone's own predictions from CSV as a spreadsheet saves it. Rows are matched to points
/// by their values, not their order. Throws InputError, naming the row and column of a bad cell.
Predictions read_predictions(std::string_view contents, const std::string &file_name,
                             const Result &result);

} // namespace residency
