#include "import/profile/database.hpp"
#include "import/profile/rocprofv3_records.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <map>

// rocprofv3's database. Each process has its own tables, whose names end in its UUID.

namespace residency::imports {
namespace {

using Query = Database::Query;
constexpr std::string_view dispatch_table = "rocpd_kernel_dispatch";

class ProcessReader {
public:
  ProcessReader(Database &database, std::string suffix, std::string file)
      : m_database(&database), m_suffix(std::move(suffix)), m_file(std::move(file)) {}

  void add_to(Recording &recording) {
    ProcessRecords records;
    read_agents(records);
    read_symbols(records);
    add_launches(read_launches(records), records, m_file, recording);
  }

private:
  Query select(std::string_view columns, std::string_view table, std::string_view rest = "") {
    const std::string name = Database::quoted(text("{}{}", table, m_suffix));
    return {*m_database, text("SELECT {} FROM {} {}", columns, name, rest)};
  }

  void read_agents(ProcessRecords &records) {
    Query agents = select("id, logical_index, name, product_name, extdata", "rocpd_info_agent",
                          "WHERE type = 'GPU'");
    while (agents.next_row()) {
      RecordedGpu gpu{
          .id = agents.number(1), .target = agents.words(2), .product = agents.words(3)};
      if (const std::string details = agents.words(4); details.starts_with('{')) {
        JsonTape tape{text("{}, an agent's extdata", m_file)};
        read_tape(details, 0, tape);
        add_topology({tape, 0}, gpu);
      }
      records.agents[agents.number(0).value_or(0)] = gpu;
    }
  }

  void read_symbols(ProcessRecords &records) {
    Query symbols =
        select("id, display_name, kernel_name, arch_vgpr_count, accum_vgpr_count, sgpr_count",
               "rocpd_info_kernel_symbol");
    while (symbols.next_row()) {
      records.symbols[symbols.number(0).value_or(0)] = {.name = symbols.words(1),
                                                        .symbol = symbols.words(2),
                                                        .vgprs = symbols.number(3),
                                                        .accumulators = symbols.number(4),
                                                        .sgprs = symbols.number(5)};
    }
  }

  std::map<long long, Counter> read_counter_names() {
    std::map<long long, Counter> counters;
    if (!m_database->tables().contains("rocpd_info_pmc" + m_suffix)) {
      return counters;
    }
    for (Query names = select("id, name", "rocpd_info_pmc"); names.next_row();) {
      if (const std::optional<Counter> counter = counter_named(names.words(1))) {
        counters[names.number(0).value_or(0)] = *counter;
      }
    }
    return counters;
  }

  [[nodiscard]] GroupKey key_of(const Query &dispatch) const {
    const auto number = [&](int column) { return dispatch.number(column).value_or(0); };
    const auto is_size = [](long long bytes) { return bytes >= 0 && bytes <= max_lds_bytes; };
    const std::optional<long long> lds_bytes = dispatch.number(5);
    const long long scratch_bytes = number(6);
    LaunchShape shape{.lds_bytes = lds_bytes, .scratch_bytes = static_cast<int>(scratch_bytes)};
    if (!set_extent(shape, {number(7), number(8), number(9)}, {number(10), number(11), number(12)},
                    GridUnit::threads) ||
        !is_size(lds_bytes.value_or(0)) || !is_size(scratch_bytes)) {
      throw InputError(text("{}, dispatch {}: no GPU can launch a block or grid of that size",
                            m_file, number(13)));
    }
    return {number(1), number(2), shape};
  }

  LaunchGroups read_launches(const ProcessRecords &records) {
    // Both tables are walked in the order of their events, so that neither is held in memory.
    const std::map<long long, Counter> counters = read_counter_names();
    std::vector<long long> ids;
    ids.reserve(counters.size());
    for (const auto &[id, counter] : counters) {
      ids.push_back(id);
    }
    std::optional<Query> values;
    if (!ids.empty()) {
      values =
          select("event_id, pmc_id, value", "rocpd_pmc_event",
                 text("WHERE pmc_id IN ({}) AND value NOT NULL ORDER BY event_id", joined(ids)));
    }
    bool has_value = values && values->next_row();
    Query dispatches = select(
        "event_id, kernel_id, agent_id, start, \"end\", group_segment_size, private_segment_size, "
        "workgroup_size_x, workgroup_size_y, workgroup_size_z, grid_size_x, grid_size_y, "
        "grid_size_z, id",
        dispatch_table, has_value && !m_database->is_cut_off() ? "ORDER BY event_id" : "");

    LaunchGroups groups;
    while (dispatches.next_row()) {
      const GroupKey key = key_of(dispatches);
      if (m_database->is_cut_off() && !records.symbols.contains(key.kernel)) {
        continue; // Its name was past the cut.
      }
      CounterReadings readings;
      const std::optional<long long> event = dispatches.number(0);
      for (; values && has_value && values->number(0) <= event; has_value = values->next_row()) {
        if (event && values->number(0) == event) {
          readings.add(counters.at(values->number(1).value_or(0)), values->fraction(2));
        }
      }
      const std::optional<long long> duration_ns = duration_between(
          std::max(0LL, dispatches.number(3).value_or(0)), dispatches.number(4).value_or(0));
      LaunchTotals &totals = groups[key];
      totals.add_launch(duration_ns);
      totals.counters.add(readings, duration_ns);
    }
    return groups;
  }

  Database *m_database;
  std::string m_suffix;
  std::string m_file;
};

} // namespace

std::optional<Recording> read_rocpd(InputStream &input, const std::string &path) {
  Database database{input, path};
  std::vector<std::string> suffixes;
  for (const std::string &table : database.tables()) {
    if (table.starts_with(dispatch_table)) {
      suffixes.push_back(table.substr(dispatch_table.size()));
    }
  }
  if (suffixes.empty() && !database.is_cut_off()) {
    return std::nullopt;
  }
  Recording recording{.format = ProfileFormat::rocpd, .is_cut_off = database.is_cut_off()};
  for (const std::string &suffix : suffixes) {
    ProcessReader{database, suffix, input.name()}.add_to(recording);
  }
  return recording;
}

} // namespace residency::imports
