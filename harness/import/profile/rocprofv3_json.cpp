#include "import/profile/json_formats.hpp"
#include "import/profile/rocprofv3_records.hpp"

#include <deque>

namespace residency::imports {
namespace {

long long handle_in(const JsonValue &record, std::string_view key) {
  return record.at(key).at("handle").large_number();
}

/// Counters' handles use all 64 bits.
double counter_handle_in(const JsonValue &record, std::string_view key) {
  return record.at(key).at("handle").fraction();
}

std::optional<long long> large_number_if_any(const JsonValue &record, std::string_view key) {
  const std::optional<JsonValue> found = record.find(key);
  return found ? std::optional{found->large_number()} : std::nullopt;
}

Sides sides_of(const JsonValue &size) {
  return {size.at("x").large_number(), size.at("y").large_number(), size.at("z").large_number()};
}

GroupKey key_of(const JsonValue &dispatch) {
  const JsonValue info = dispatch.at("dispatch_info");
  LaunchShape shape{.lds_bytes = info.number_if_any("group_segment_size", 0, max_lds_bytes),
                    .scratch_bytes = info.number_or("private_segment_size", 0, 0, max_lds_bytes)};
  if (!set_extent(shape, sides_of(info.at("workgroup_size")), sides_of(info.at("grid_size")),
                  GridUnit::threads)) {
    info.reject("no GPU can launch a block or grid of that size");
  }
  return {info.at("kernel_id").large_number(), handle_in(info, "agent_id"), shape};
}

std::optional<long long> duration_of(const JsonValue &dispatch) {
  return duration_between(large_number_if_any(dispatch, "start_timestamp").value_or(0),
                          large_number_if_any(dispatch, "end_timestamp").value_or(0));
}

/// A launch may be in both the kernel trace and the records of counters.
struct Process {
  ProcessRecords records;
  std::unordered_map<double, std::optional<Counter>> counters;
  LaunchGroups traced;
  LaunchGroups counted;
  bool has_unnamed_counters = false;

  void add_agent(const JsonValue &agent) {
    constexpr int gpu_type = 2;
    if (agent.number_or("type", gpu_type) != gpu_type) {
      return;
    }
    RecordedGpu gpu{.id = agent.number_if_any("logical_node_id"),
                    .target = std::string{agent.string_or("name")},
                    .product = std::string{agent.string_or("product_name")}};
    add_topology(agent, gpu);
    records.agents[handle_in(agent, "id")] = gpu;
  }

  void add_symbol(const JsonValue &symbol) {
    records.symbols[symbol.at("kernel_id").large_number()] = {
        .name = std::string{symbol.string_or("formatted_kernel_name")},
        .symbol = std::string{symbol.string_or("kernel_name")},
        .vgprs = large_number_if_any(symbol, "arch_vgpr_count"),
        .accumulators = large_number_if_any(symbol, "accum_vgpr_count"),
        .sgprs = large_number_if_any(symbol, "sgpr_count")};
  }

  void add_counter(const JsonValue &counter) {
    counters[counter_handle_in(counter, "id")] = counter_named(counter.string_or("name"));
  }

  void add_traced(const JsonValue &dispatch) {
    traced[key_of(dispatch)].add_launch(duration_of(dispatch));
  }

  void add_counted(const JsonValue &record) {
    CounterReadings readings;
    record.at("records").for_each_item([&](const JsonValue &reading) {
      const auto found = counters.find(counter_handle_in(reading, "counter_id"));
      const std::optional<JsonValue> value = reading.find("value");
      has_unnamed_counters = has_unnamed_counters || found == counters.end();
      if (found != counters.end() && found->second && value) {
        readings.add(*found->second, value->fraction());
      }
    });
    const JsonValue dispatch = record.at("dispatch_data");
    LaunchTotals &totals = counted[key_of(dispatch)];
    totals.add_launch(duration_of(dispatch));
    totals.counters.add(readings, duration_of(dispatch));
  }
};

void read_process(JsonStream &json, Process &process) {
  const auto read_list = [&](void (Process::*add)(const JsonValue &)) {
    json.for_each_item([&] { (process.*add)(json.parse_next()); });
  };
  const auto read_list_under = [&](std::string_view wanted, auto add) {
    json.for_each_member(
        [&](const std::string &key) { key == wanted ? read_list(add) : json.skip(); });
  };
  json.for_each_member([&](const std::string &key) {
    if (key == "agents") {
      read_list(&Process::add_agent);
    } else if (key == "kernel_symbols") {
      read_list(&Process::add_symbol);
    } else if (key == "counters") {
      read_list(&Process::add_counter);
    } else if (key == "buffer_records") {
      read_list_under("kernel_dispatch", &Process::add_traced);
    } else if (key == "callback_records") {
      read_list_under("counter_collection", &Process::add_counted);
    } else {
      json.skip();
    }
  });
}

class Rocprofv3Json final : public JsonFormat {
public:
  explicit Rocprofv3Json(std::string file) : m_file(std::move(file)) {}

  bool read_member(const std::string &key, JsonStream &json) override {
    if (key != "rocprofiler-sdk-tool") {
      return false;
    }
    const auto read_one = [&] { read_process(json, m_processes.emplace_back()); };
    json.peek() == '[' ? json.for_each_item(read_one) : read_one();
    return true;
  }

  [[nodiscard]] bool is_recognised() const override { return !m_processes.empty(); }

  Recording finish() override {
    Recording traced{.format = ProfileFormat::rocprofv3_json};
    Recording counted{.format = ProfileFormat::rocprofv3_json};
    bool has_unnamed_counters = false;
    for (const Process &process : m_processes) {
      add_launches(process.traced, process.records, m_file, traced);
      add_launches(process.counted, process.records, m_file, counted);
      has_unnamed_counters = has_unnamed_counters || process.has_unnamed_counters;
    }
    if (launches_in(counted.groups) > launches_in(traced.groups)) {
      std::swap(counted, traced);
    }
    complete_from(counted, traced);
    if (has_unnamed_counters) {
      traced.warnings.emplace_back(
          "has readings of counters that it has not yet named, which are left out");
    }
    return traced;
  }

private:
  std::string m_file;
  std::deque<Process> m_processes;
};

} // namespace

std::unique_ptr<JsonFormat> rocprofv3_json_format(const std::string &file) {
  return std::make_unique<Rocprofv3Json>(file);
}

} // namespace residency::imports
