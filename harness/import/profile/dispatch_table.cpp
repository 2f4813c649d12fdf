#include "import/profile/dispatch_table.hpp"

#include "hardware/kernel.hpp"
#include "import/profile/launch_groups.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <cmath>

// Each list of headings goes from rocprofv3, through rocprof v2 and rocprofiler-compute, to v1.

namespace residency::imports {
namespace {

std::array<Sheet::Column, 3> side_columns(const Sheet &sheet, std::string_view heading,
                                          std::string_view v1_heading) {
  if (const Sheet::Column x = sheet.column(text("{}_X", heading))) {
    return {x, sheet.required_column(text("{}_Y", heading)),
            sheet.required_column(text("{}_Z", heading))};
  }
  return {sheet.column({heading, v1_heading})};
}

bool has_launch_columns(const Sheet &sheet) {
  return sheet.column("Kernel_Name") && sheet.column({"Workgroup_Size_X", "Workgroup_Size", "wgr"});
}

/// rocprofiler-compute makes such a table from rocpd databases. It numbers the launches of all
/// processes together, and may put every pass in one file, with the same numbers again.
bool is_made_from_databases(const Sheet &sheet) {
  return sheet.column("Counter_Name") && sheet.column("LDS_Per_Workgroup");
}

LdsPart lds_part_of(const Sheet &sheet) {
  if (sheet.column("LDS_Block_Size")) {
    return LdsPart::static_rounded;
  }
  const bool is_exact = sheet.column("Group_Segment_Size") || is_made_from_databases(sheet);
  return is_exact ? LdsPart::whole : LdsPart::whole_rounded;
}

} // namespace

std::optional<DispatchTable> DispatchTable::find(InputStream &input) {
  std::optional<Sheet> sheet = Sheet::find(input, has_launch_columns);
  return sheet ? std::optional{DispatchTable{*std::move(sheet)}} : std::nullopt;
}

DispatchTable::DispatchTable(Sheet sheet)
    : m_sheet(std::move(sheet)), m_name(m_sheet.required_column("Kernel_Name")),
      m_block(side_columns(m_sheet, "Workgroup_Size", "wgr")),
      m_grid(side_columns(m_sheet, "Grid_Size", "grd")),
      m_vgprs(m_sheet.column({"VGPR_Count", "Arch_VGPR", "vgpr"})),
      m_accumulators(m_sheet.column({"Accum_VGPR_Count", "Accum_VGPR"})),
      m_sgprs(m_sheet.column({"SGPR_Count", "SGPR"})), m_wave_size(m_sheet.column("Wave_Size")),
      m_lds(m_sheet.column({"LDS_Block_Size", "Group_Segment_Size", "LDS_Per_Workgroup", "lds"})),
      m_scratch(
          m_sheet.column({"Scratch_Size", "Private_Segment_Size", "Scratch_Per_Workitem", "scr"})),
      m_dispatch(m_sheet.column({"Dispatch_Id", "Index"})),
      m_process(is_made_from_databases(m_sheet) ? std::nullopt
                                                : m_sheet.column({"GUID", "Process_Id", "PID"})),
      m_gpu(m_sheet.column({"Agent_Id", "GPU_ID"})),
      m_start(m_sheet.column({"Start_Timestamp", "BeginNs"})),
      m_end(m_sheet.column({"End_Timestamp", "EndNs"})), m_duration(m_sheet.column("DurationNs")),
      m_counter_name(m_sheet.column("Counter_Name")), m_lds_part(lds_part_of(m_sheet)),
      m_has_one_vgpr_count(m_vgprs && m_vgprs == m_sheet.column("vgpr")) {
  find_counter_columns();
}

void DispatchTable::find_counter_columns() {
  if (m_counter_name || m_sheet.column("Counter_Value")) {
    m_counter_name = m_sheet.required_column("Counter_Name");
    m_counter_value = m_sheet.required_column("Counter_Value");
    if (!m_dispatch) {
      m_sheet.fail(": there is no 'Dispatch_Id' column, to say which counters are of one launch");
    }
    return;
  }
  std::set<Counter> seen;
  for (std::size_t column = 0; column < m_sheet.headings().size(); ++column) {
    const std::optional<Counter> counter = counter_headed(m_sheet.headings()[column]);
    // Before rocprofv3, MeanOccupancyPerActiveCU had another formula.
    if (counter && counter != Counter::waves_per_active_simd && seen.insert(*counter).second) {
      m_counter_columns.emplace_back(*counter, column);
    }
  }
}

Sides DispatchTable::sides_in(const SideColumns &columns) const {
  Sides sides{};
  std::ranges::transform(columns, sides.begin(), [&](Column column) {
    const long long plain = column ? m_sheet.plain_number_in(*column) : 1;
    return plain >= 0 || !column ? plain : m_sheet.large_number_in(*column);
  });
  return sides;
}

[[gnu::always_inline]] inline std::optional<int> DispatchTable::count_in(Column column,
                                                                         int most) const {
  if (!column || m_sheet.cell(*column).empty()) {
    return std::nullopt;
  }
  const long long plain = m_sheet.plain_number_in(*column);
  return plain >= 0 && plain <= most ? static_cast<int>(plain)
                                     : m_sheet.whole_number_in(*column, most);
}

LaunchShape DispatchTable::shape() const {
  LaunchShape shape{.vgprs = count_in(m_vgprs, max_register_count),
                    .accumulators = count_in(m_accumulators, max_register_count),
                    .sgprs = count_in(m_sgprs, max_register_count),
                    .wave_size = count_in(m_wave_size, max_block_threads),
                    .lds_bytes = count_in(m_lds, max_lds_bytes),
                    .lds_part = m_lds_part,
                    .scratch_bytes = count_in(m_scratch, max_lds_bytes).value_or(0)};
  if (!set_extent(shape, sides_in(m_block), sides_in(m_grid), GridUnit::threads)) {
    m_sheet.fail(
        text(", row {}: no GPU can launch a block or grid of that size", m_sheet.row_number()));
  }
  if (!m_grid.front()) {
    shape.grid_blocks.reset();
  }
  return shape;
}

std::optional<long long> DispatchTable::dispatch_number() const {
  return m_dispatch ? std::optional{m_sheet.large_number_in(*m_dispatch)} : std::nullopt;
}

std::string_view DispatchTable::process() const {
  return m_process ? m_sheet.cell(*m_process) : "";
}

std::string_view DispatchTable::start_as_printed() const {
  return m_start ? m_sheet.cell(*m_start) : "";
}

long long DispatchTable::gpu_number() {
  if (!m_gpu) {
    return 0;
  }
  // "4", "Agent 4" or "GPU 0".
  const std::string_view cell = m_sheet.cell(*m_gpu);
  const std::optional<int> number = whole_number(cell.substr(cell.rfind(' ') + 1));
  m_numbers_only_gpus = cell.starts_with('G') || cell.starts_with('g');
  return number ? *number : m_sheet.large_number_in(*m_gpu);
}

/// A spreadsheet saves 2365470648094008 as 2.36547064809401E+15, or as 2.36547E+15.
long long DispatchTable::clock_reading_in(std::size_t column) {
  if (const long long plain = m_sheet.plain_number_in(column); plain >= 0) {
    return plain;
  }
  const std::string_view cell = m_sheet.cell(column);
  if (cell.empty()) {
    return 0;
  }
  constexpr double latest_ns = 9e18;
  const std::size_t exponent = cell.find_first_of("eE");
  const double reading = m_sheet.decimal_in(column).value_or(0);
  if (exponent == std::string_view::npos || reading < 1 || reading > latest_ns) {
    return m_sheet.large_number_in(column);
  }
  const auto digits = static_cast<double>(std::max<std::size_t>(exponent, 2) - 1);
  const double step_ns = std::pow(10.0, std::floor(std::log10(reading)) + 1 - digits);
  // Zeros at the end are left out, so the finest step in the file is the true one.
  m_clock_step_ns = std::min(step_ns, m_clock_step_ns.value_or(step_ns));
  return std::llround(reading);
}

std::optional<long long> DispatchTable::duration_ns() {
  if (m_duration && !m_sheet.cell(*m_duration).empty()) {
    return m_sheet.large_number_in(*m_duration);
  }
  if (!m_start || !m_end || m_sheet.cell(*m_start).empty()) {
    return std::nullopt;
  }
  return duration_between(clock_reading_in(*m_start), clock_reading_in(*m_end));
}

void DispatchTable::add_counter(Counter counter, std::size_t column,
                                CounterReadings &readings) const {
  const std::string_view cell = m_sheet.cell(column);
  const bool has_digits = cell.find_first_of("0123456789") != std::string_view::npos;
  if (!has_digits || cell.starts_with('-')) {
    return; // Profilers print "nan" or nothing for a counter that failed.
  }
  // In a count, "29,471" has a separator of thousands. Rounding to "1.5E+09" does no harm.
  const std::size_t mark = cell.find_last_of(",.");
  const bool may_be_grouped = !is_derived(counter) && mark + 4 == cell.size();
  const std::optional<double> value = may_be_grouped ? std::nullopt : m_sheet.decimal_in(column);
  readings.add(counter, value ? *value : static_cast<double>(m_sheet.large_number_in(column)));
}

void DispatchTable::add_counters_to(CounterReadings &readings) const {
  for (const auto &[counter, column] : m_counter_columns) {
    add_counter(counter, column, readings);
  }
  if (m_counter_name && m_counter_value) {
    if (const std::optional<Counter> counter = counter_named(m_sheet.cell(*m_counter_name))) {
      add_counter(*counter, *m_counter_value, readings);
    }
  }
}

} // namespace residency::imports
