#pragma once

#include "analysis/characterise/finding.hpp"
#include "analysis/device_results.hpp"

namespace residency::analysis {

/// What a device's results say of one constant.
struct ConstantEvidence {
  Constant constant{};
  std::optional<int> model_value{}; ///< Absent if the model has no record, or no such limit.
  std::optional<Finding> fitted{};  ///< The firmest finding of any census.
  bool is_ruled_out = false;        ///< That finding rules out the model's value.
  int points_at_limit = 0;          ///< Those that this limit bound, exactly as the model says.
  std::string doubt{};
};

struct DataSheet {
  std::vector<ConstantEvidence> constants{};
  std::vector<std::string> runtime_contradictions{};
};

DataSheet data_sheet_of(const DeviceResults &device);

} // namespace residency::analysis
