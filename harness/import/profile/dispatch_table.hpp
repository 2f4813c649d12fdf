#pragma once

#include "import/profile/counters.hpp"
#include "import/profile/launch_shape.hpp"
#include "util/input_stream.hpp"
#include "util/sheet.hpp"

namespace residency::imports {

/// A CSV of launches from any of ROCm's profilers, read a row at a time. A row is a launch, or one
/// counter of a launch. Everything here throws InputError.
class DispatchTable {
public:
  /// Nothing if the file is no such table.
  static std::optional<DispatchTable> find(InputStream &input);

  bool next_row() { return m_sheet.next_row(); }
  [[nodiscard]] const Sheet &sheet() const { return m_sheet; }

  [[nodiscard]] std::string_view kernel_name() const { return m_sheet.cell(m_name); }
  [[nodiscard]] LaunchShape shape() const;
  [[nodiscard]] std::optional<long long> dispatch_number() const;

  /// That within which dispatches are numbered.
  [[nodiscard]] std::string_view process() const;
  [[nodiscard]] std::string_view start_as_printed() const;
  [[nodiscard]] long long gpu_number();
  [[nodiscard]] std::optional<long long> duration_ns();
  void add_counters_to(CounterReadings &readings) const;

  [[nodiscard]] bool has_row_per_counter() const { return m_counter_name.has_value(); }

  /// Before 2022, rocprof v1 had one count for VGPRs and AGPRs.
  [[nodiscard]] bool has_one_vgpr_count() const { return m_has_one_vgpr_count; }

  // These two hold for the rows read so far.

  /// `--agent-index type-relative` numbers GPUs among themselves, and not among all agents.
  [[nodiscard]] bool numbers_only_gpus() const { return m_numbers_only_gpus; }

  /// The step to which a spreadsheet rounded the clock readings, if one did.
  [[nodiscard]] std::optional<double> clock_step_ns() const { return m_clock_step_ns; }

private:
  using Column = Sheet::Column;
  using SideColumns = std::array<Column, 3>;

  explicit DispatchTable(Sheet sheet);

  void find_counter_columns();
  [[nodiscard]] Sides sides_in(const SideColumns &columns) const;
  [[nodiscard]] std::optional<int> count_in(Column column, int most) const;
  [[nodiscard]] long long clock_reading_in(std::size_t column);
  void add_counter(Counter counter, std::size_t column, CounterReadings &readings) const;

  Sheet m_sheet;
  std::size_t m_name;
  SideColumns m_block;
  SideColumns m_grid;
  Column m_vgprs;
  Column m_accumulators;
  Column m_sgprs;
  Column m_wave_size;
  Column m_lds;
  Column m_scratch;
  Column m_dispatch;
  Column m_process;
  Column m_gpu;
  Column m_start;
  Column m_end;
  Column m_duration;
  Column m_counter_name;
  Column m_counter_value;
  std::vector<std::pair<Counter, std::size_t>> m_counter_columns;
  LdsPart m_lds_part;
  bool m_has_one_vgpr_count;
  bool m_numbers_only_gpus = false;
  std::optional<double> m_clock_step_ns;
};

} // namespace residency::imports
