#pragma once

#include "result/result_file.hpp"

#include <span>

namespace residency::python {

enum class CellKind { count, optional_count, flag, word };

constexpr auto names_of(CellKind /*tag*/) {
  return std::to_array<std::string_view>({"count", "optional_count", "flag", "word"});
}

struct PointColumn {
  std::string name;
  CellKind kind = CellKind::count;
  std::vector<double> cells{};      ///< NaN where there is no count. A word is its index below.
  std::vector<std::string> words{}; ///< An empty one stands for none.
};

/// Each point's file, and then the columns of a result's CSV, with all that it can have.
std::vector<PointColumn> columns_of(std::span<const NamedResult> results);

} // namespace residency::python
