#include "import/profile/dispatch_table.hpp"
#include "import/profile/machine_table.hpp"
#include "import/profile/recording.hpp"
#include "util/text.hpp"

#include <bitset>
#include <map>

namespace residency::imports {
namespace {

/// A launch's rows come together, unless a spreadsheet has sorted them or the file has several
/// passes.
class SeenDispatches {
public:
  /// Returns whether it is new.
  bool insert(const std::string &process, long long gpu, long long number) {
    auto &page = m_pages[{process, gpu, number / page_size}];
    const bool is_new = !page.test(number % page_size);
    page.set(number % page_size);
    return is_new;
  }

private:
  static constexpr long long page_size = 1024;
  std::map<std::tuple<std::string, long long, long long>, std::bitset<page_size>> m_pages;
};

class TableReader {
public:
  TableReader(DispatchTable &table, const MachineTable &machine, Recording &recording)
      : m_table(&table), m_recording(&recording),
        m_may_lack_dynamic_lds(machine.may_hide_rocprofv3 &&
                               !table.sheet().column({"obj", "wgr"})) {} // Only v1 has these.

  void add_row() {
    if (!m_table->has_row_per_counter() || !continues_launch()) {
      finish_launch();
      begin_launch();
    }
    m_table->add_counters_to(m_readings);
  }

  void finish_launch() {
    if (!m_readings.empty()) {
      m_totals->counters.add(m_readings, m_duration_ns);
      m_readings = {};
    }
  }

private:
  bool continues_launch() {
    return m_table->dispatch_number() == m_dispatch && m_table->process() == m_process &&
           m_table->gpu_number() == m_gpu && m_table->start_as_printed() == m_start;
  }

  void begin_launch() {
    LaunchShape shape = m_table->shape();
    if (m_may_lack_dynamic_lds && shape.lds_part == LdsPart::whole_rounded) {
      shape.lds_part = LdsPart::static_rounded;
    }
    m_gpu = m_table->gpu_number();
    m_duration_ns = m_table->duration_ns();
    const int kernel = m_recording->names.number_of(m_table->kernel_name());
    m_totals = &m_recording->groups[{kernel, m_gpu, shape}];
    if (m_table->has_row_per_counter()) {
      m_dispatch = m_table->dispatch_number();
      m_process = m_table->process();
      m_start = m_table->start_as_printed();
    }
    if (!m_dispatch || m_seen.insert(m_process, m_gpu, *m_dispatch)) {
      m_totals->add_launch(m_duration_ns);
    }
  }

  DispatchTable *m_table;
  Recording *m_recording;
  bool m_may_lack_dynamic_lds;
  SeenDispatches m_seen;

  // The launch whose rows are being read.
  std::optional<long long> m_dispatch;
  std::string m_process;
  std::string m_start;
  long long m_gpu = 0;
  std::optional<long long> m_duration_ns;
  LaunchTotals *m_totals = nullptr;
  CounterReadings m_readings;
};

void allow_for_rounded_clock(double step_ns, Recording &recording) {
  constexpr double coarsest_step_ns = 100; // The shortest kernels take about 1000.
  if (step_ns > coarsest_step_ns) {
    for (auto &[key, totals] : recording.groups) {
      totals.timed_launches = 0;
      totals.time_ns = 0;
    }
    recording.warnings.emplace_back("has lost its times: a spreadsheet rounded the timestamps. "
                                    "Use the file as the profiler wrote it");
  } else if (step_ns > 1) {
    recording.warnings.push_back(
        text("has timestamps that a spreadsheet rounded to {:.0f} ns", step_ns));
  }
}

} // namespace

std::optional<Recording> read_dispatch_table(InputStream &input, const std::string &machine_table) {
  std::optional<DispatchTable> table = DispatchTable::find(input);
  if (!table) {
    return std::nullopt;
  }
  const MachineTable machine =
      machine_table.empty() ? MachineTable{} : read_machine_table(machine_table);
  Recording recording{.gpus = machine.gpus, .has_one_vgpr_count = table->has_one_vgpr_count()};
  TableReader reader{*table, machine, recording};
  const Sheet &sheet = table->sheet();
  std::size_t last_cell_size_above = 0;
  while (table->next_row()) {
    reader.add_row();
    const std::size_t last_cell_size = sheet.cell(sheet.headings().size() - 1).size();
    if (sheet.is_open_ended() && last_cell_size < last_cell_size_above) {
      recording.warnings.emplace_back("has no line ending, so its last figure may be cut off");
    }
    last_cell_size_above = last_cell_size;
  }
  reader.finish_launch();
  recording.is_cut_off = sheet.is_cut_off();

  if (const std::optional<double> step_ns = table->clock_step_ns()) {
    allow_for_rounded_clock(*step_ns, recording);
  }
  if (table->numbers_only_gpus()) {
    long long number = 0;
    for (RecordedGpu &gpu : recording.gpus) {
      gpu.id = number++;
    }
  }
  return recording;
}

} // namespace residency::imports
