#include "import/profile/machine_table.hpp"

#include "util/error.hpp"
#include "util/input_stream.hpp"
#include "util/sheet.hpp"
#include "util/text.hpp"

namespace residency::imports {
namespace {

using Names = std::initializer_list<std::string_view>;

std::string_view text_under(const Sheet &sheet, Names names) {
  const Sheet::Column column = sheet.column(names);
  return column ? sheet.cell(*column) : "";
}

std::optional<int> count_under(const Sheet &sheet, Names names) {
  const Sheet::Column column = sheet.column(names);
  // A figure that the profiler could not find is "N/A", "None" or nothing.
  if (!column || sheet.cell(*column).find_first_of("0123456789") == std::string_view::npos) {
    return std::nullopt;
  }
  return sheet.whole_number_in(*column, max_chip_cus);
}

RecordedGpu agent_in(const Sheet &sheet) {
  return {.id = count_under(sheet, {"Logical_Node_Id", "Node_Id"}),
          .target = std::string{sheet.cell(sheet.required_column("Name"))},
          .product = std::string{text_under(sheet, {"Product_Name"})},
          .cus = count_under(sheet, {"Cu_Count"}),
          .engines = count_under(sheet, {"Num_Shader_Banks"}),
          .dies = count_under(sheet, {"Num_Xcc"})};
}

RecordedGpu system_in(const Sheet &sheet) {
  // A model may have its stepping after it, as in MI300X_A1.
  const std::string_view model = text_under(sheet, {"gpu_model", "name"});
  return {.target = std::string{text_under(sheet, {"gpu_arch", "gpu_soc"})},
          .product = std::string{model.substr(0, model.find('_'))},
          .cus = count_under(sheet, {"cu_per_gpu", "numCU"}),
          .engines = count_under(sheet, {"se_per_gpu", "numSE"}),
          .dies = count_under(sheet, {"num_xcd"})};
}

/// rocprofiler-compute can drive rocprofv3 from ROCm 6.4.
bool may_have_rocprofv3(const Sheet &sheet) {
  const auto parts = split(text_under(sheet, {"rocm_version", "host_rocmver"}), '.');
  const std::optional<int> major = whole_number(parts.front());
  const int minor = parts.size() > 1 ? whole_number(parts[1]).value_or(0) : 0;
  return !major || std::pair{*major, minor} >= std::pair{6, 4};
}

} // namespace

MachineTable read_machine_table(const std::string &path) {
  InputStream input{path};
  std::optional<Sheet> sheet = Sheet::find(input, [](const Sheet &candidate) {
    return candidate.column({"Agent_Type", "gpu_arch", "gpu_soc"}).has_value();
  });
  if (!sheet) {
    throw InputError(text("{} has no 'Agent_Type' or 'gpu_arch' column", input.name()));
  }
  const Sheet::Column agent_type = sheet->column("Agent_Type");
  MachineTable table;
  while (sheet->next_row()) {
    if (!agent_type && text_under(*sheet, {"gpu_arch", "gpu_soc"}).empty()) {
      continue;
    }
    if (!agent_type) {
      table.gpus.push_back(system_in(*sheet));
      table.may_hide_rocprofv3 = may_have_rocprofv3(*sheet);
    } else if (lower_case(sheet->cell(*agent_type)) == "gpu") {
      table.gpus.push_back(agent_in(*sheet));
    }
  }
  return table;
}

} // namespace residency::imports
