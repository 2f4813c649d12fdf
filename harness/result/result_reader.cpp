#include "hardware/axes.hpp"
#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_input.hpp"
#include "util/text.hpp"

#include <sstream>

namespace residency::inline result {
namespace {

std::optional<int> optional_number(const JsonValue &object, std::string_view key, int least,
                                   int most) {
  const auto found = object.find(key);
  return found ? std::optional{found->number(least, most)} : std::nullopt;
}

/// `rest` is `json` itself, or the outcome that it shares with other points.
Request read_request(const JsonValue &json, const JsonValue &rest) {
  Request request{.probe = rest.at("probe").choice<Probe>(),
                  .grid = rest.number_or("grid", 0, 0, Settings::max_grid)};
  for (const Axis &axis : all_axes) {
    const JsonValue &holder = axis.is_swept_finely ? json : rest;
    const auto value = axis.kind == AxisKind::launch ? holder.at(axis.key) : holder.find(axis.key);
    if (value) {
      request = axis.with(request, axis.is_switch ? static_cast<int>(value->boolean())
                                                  : value->number(axis.least, axis.most));
    }
  }
  return request;
}

RawWave read_raw_wave(const JsonValue &json) {
  RawWave wave{};
  for (std::size_t index = 0; index < wave.size(); ++index) {
    wave.at(index) = json.item(index).word();
  }
  return wave;
}

Distribution read_distribution(const JsonValue &json, int device_cus) {
  const int least = json.at("min").number(0, max_block_threads);
  const int most = json.at("max").number(least, max_block_threads);
  Distribution distribution;
  if (const auto cus_by_count = json.find("distribution")) {
    for (const JsonValue &cus : cus_by_count->members()) {
      const int count = whole_number(cus.own_key()).value_or(-1);
      if (count < 0) {
        cus_by_count->reject(text("{} is not a count", in_quotes(cus.own_key())));
      }
      distribution.bins.push_back({count, cus.number(0, 2 * max_chip_cus)});
    }

    std::ranges::sort(distribution.bins, {}, &Distribution::Bin::count);
  } else if (least == most) {
    distribution.bins = {{least, device_cus}};
  } else {
    distribution.bins = {{least, 0}, {most, 0}}; // The ends are known, and no more.
  }
  if (distribution.bins.empty() || distribution.min() != least || distribution.max() != most) {
    json.reject("min and max do not match the distribution");
  }
  return distribution;
}

/// Version 1 said this only in the reason.
Refuser read_refuser(const JsonValue &outcome, std::string_view reason) {
  if (const auto refuser = outcome.find("refused_by")) {
    return refuser->choice<Refuser>();
  }
  return reason.starts_with("the block has ") ? Refuser::guard : Refuser::runtime;
}

NoCount read_no_count(const JsonValue &outcome, Status status) {
  NoCount no_count{status, printable(outcome.string_or("reason"))};
  if (status == Status::unlaunchable) {
    no_count.refused_by = read_refuser(outcome, no_count.reason);
  }
  return no_count;
}

Totals read_totals(const JsonValue &outcome) {
  Totals totals{.saturated = outcome.at("saturated").boolean(),
                .waves = outcome.at("waves").number(),
                .blocks = outcome.at("blocks").number(),
                .repeat_waves = outcome.numbers_or_none("repeat_waves")};
  if (const auto marks = outcome.find("marks")) {
    totals.marks = marks->list([](const JsonValue &mark) { return mark.choice<Mark>(); });
  }
  return totals;
}

std::optional<Locations> read_locations(const JsonValue &json, const JsonValue &outcome,
                                        const Kernel &kernel, const DeviceIdentity &device) {
  const auto blocks_per_cu = outcome.find("blocks_per_cu");
  if (!blocks_per_cu) {
    return std::nullopt;
  }
  const int cus = cus_in(device, kernel.mode);
  const JsonValue &simd_holder = json.find("waves_by_simd") ? json : outcome;
  Locations locations{.blocks_per_cu = read_distribution(*blocks_per_cu, cus),
                      .waves_by_simd = simd_holder.numbers_or_none("waves_by_simd"),
                      .waves_by_engine = outcome.numbers_or_none("waves_by_engine"),
                      .waves_by_die = outcome.numbers_or_none("waves_by_die"),
                      .blocks_by_cu = outcome.numbers_or_none("blocks_by_cu")};
  if (const auto waves_per_cu = outcome.find("waves_per_cu")) {
    locations.waves_per_cu = read_distribution(*waves_per_cu, cus);
    return locations;
  }
  locations.waves_per_cu = locations.blocks_per_cu;
  for (Distribution::Bin &bin : locations.waves_per_cu.bins) {
    bin.count *= std::min(waves_per_block(device, kernel), 1024);
  }
  return locations;
}

CensusCount read_census(const JsonValue &json, const JsonValue &outcome, const Kernel &kernel,
                        const DeviceIdentity &device) {
  CensusCount census{.totals = read_totals(outcome),
                     .locations = read_locations(json, outcome, kernel, device),
                     .why_no_locations = printable(outcome.string_or("reason")),
                     .waves_by_stream = outcome.numbers_or_none("waves_by_stream")};
  if (const auto sizes = json.find("allocated")) {
    census.allocation = {.vgprs = sizes->item(0).number(0, max_register_count),
                         .sgprs = sizes->item(1).number(0, max_register_count),
                         .lds_bytes = sizes->item(2).number(0, max_lds_bytes)};
  }
  if (const auto records = json.find("records")) {
    census.records = records->list(read_raw_wave);
  }
  return census;
}

/// `outcome` is `json` itself, or the outcome that it shares with other points.
Point read_point(const JsonValue &json, const JsonValue &outcome, const DeviceIdentity &device) {
  Point point{.request = read_request(json, outcome),
              .runtime_blocks_per_cu =
                  optional_number(outcome, "runtime_blocks_per_cu", 0, max_block_threads)};
  if (const auto status = outcome.at("status").choice<Status>(); status != Status::ok) {
    point.observation = read_no_count(outcome, status);
  } else if (point.request.probe == Probe::counter) {
    point.observation = CounterPeak{read_totals(outcome)};
  } else {
    point.observation = read_census(json, outcome, point.request.kernel, device);
  }
  return point;
}

DeviceIdentity read_device(const JsonValue &json) {
  DeviceIdentity device{.id = printable(json.string_or("id")),
                        .name = printable(json.at("name").string()),
                        .target = printable(json.at("target").string()),
                        .unit = json.at("unit").choice<Unit>(),
                        .cus = json.at("cus").number(1, max_chip_cus),
                        .hardware_queues = json.number_or("hardware_queues", 4, 1, 1024)};
  if (const int engines = json.number_or("shader_engines", 0, 0, max_chip_cus); engines != 0) {
    device.engines = engines;
  }
  const auto vendor = json.find("vendor");
  const Vendor by_unit = device.unit == Unit::sm ? Vendor::nvidia : Vendor::amd;
  device.vendor = vendor ? vendor->choice<Vendor>() : by_unit;
  device.wave_size = json.number_or("wave_size", device.unit == Unit::cu ? 64 : 32, 1, 1024);
  if (const auto advertised = json.find("advertised")) {
    device.advertised = {
        advertised->number_or("threads_per_block", 0), advertised->number_or("waves_per_cu", 0),
        advertised->number_or("lds_per_block", 0), advertised->number_or("lds_per_cu", 0),
        optional_number(*advertised, "cus", 1, max_chip_cus)};
  }
  if (const auto topology = json.find("topology")) {
    device.topology = topology->list([](const JsonValue &engine) {
      return Engine{engine.at("die").number(), engine.at("engine").number(),
                    engine.at("cus").numbers()};
    });
  }
  return device;
}

Software read_software(const JsonValue &json) {
  const auto line = [&](std::string_view key) { return printable(json.string_or(key)); };
  Software software{line("residency"), line("runtime"), line("driver"), line("compiler"),
                    line("probe_hash")};
  software.simulation_hash = line("simulation_hash");
  if (const auto environment = json.find("environment")) {
    for (const JsonValue &value : environment->members()) {
      software.environment[printable(value.own_key())] = printable(value.string());
    }
  }

  return software;
}

Settings read_settings(const JsonValue &json) {
  return {optional_number(json, "grid", 1, Settings::max_grid),
          optional_number(json, "window_polls", 1, Settings::max_window_polls),
          json.number_or("counter_sleeps", Settings::published_sleeps, 0, Settings::max_sleeps),
          json.number_or("repeats", 1, 1, Settings::max_repeats),
          printable(json.string_or("cu_mask")),
          json.boolean_or("raw", false)};
}

void require_known_format(const JsonValue &json) {
  if (json.string_or("format") != result_format) {
    json.reject(text(R"(not a result file: its "format" is not "{}")", result_format));
  }
  if (const int version = json.number_or("version", 1, 1); version > result_version) {
    json.reject(text("this result has format version {}, and this residency reads up to version "
                     "{}; use a newer residency",
                     version, result_version));
  }
}

/// Reads each point as the parser reaches it, so that the file is never in memory. If a tool has
/// moved what the points depend on to after them, they wait until the end.
class ResultReader {
public:
  Result read(std::istream &input, const std::string &file_name) && {
    const JsonDocument document{input, file_name, std::bind_front(&ResultReader::take, this)};
    const JsonValue json = document.root();
    begin(json);
    static_cast<void>(json.at("version"));
    m_result.origin = json.at("origin").choice<Origin>();
    m_result.date = printable(json.string_or("date"));
    m_result.suite = printable(json.string_or("suite"));
    m_result.credit = printable(json.string_or("credit"));
    m_result.software = read_software(json.at("software"));
    if (const auto settings = json.find("settings")) {
      m_result.settings = read_settings(*settings);
    }
    for (const JsonValue &point : items_of(json.at("points"))) {
      add_point(point);
    }
    if (const auto pending = json.find("pending")) {
      for (const JsonValue &request : items_of(*pending)) {
        m_result.pending.push_back(read_request(request, request));
      }
    }
    if (!json.boolean_or("complete", true) && m_result.pending.empty()) {
      json.reject("this result is marked as unfinished, but lists no pending points");
    }
    return std::move(m_result);
  }

private:
  static std::vector<JsonValue> items_of(const JsonValue &list) {
    return list.list([](const JsonValue &item) { return item; });
  }

  void begin(const JsonValue &root) {
    require_known_format(root);
    m_result.device = read_device(root.at("device"));
    if (const auto outcomes = root.find("outcomes")) {
      m_outcomes = items_of(*outcomes);
    }
  }

  bool take(const JsonValue &root, const JsonValue &list, const JsonValue &item) {
    const bool is_point = list.has_key("points");
    if (!is_point && !list.has_key("pending")) {
      return false;
    }
    if (m_list_begun != list.own_key()) {
      if (!root.find("format") || !root.find("device")) {
        return false;
      }
      begin(root);
      m_list_begun = list.own_key();
    }
    if (!is_point) {
      m_result.pending.push_back(read_request(item, item));
    } else if (m_outcomes.empty() && item.find("outcome")) {
      return false;
    } else {
      add_point(item);
    }
    return true;
  }

  void add_point(const JsonValue &json) {
    const auto shared = m_outcomes.empty() ? std::nullopt : json.find("outcome");
    const int last_outcome = static_cast<int>(m_outcomes.size()) - 1;
    const JsonValue &outcome = shared ? m_outcomes[shared->number(0, last_outcome)] : json;
    m_result.points.push_back(read_point(json, outcome, m_result.device));
  }

  Result m_result;
  std::vector<JsonValue> m_outcomes;
  std::string m_list_begun;
};

} // namespace

Result parse_result(const std::string &contents, const std::string &file_name) {
  std::istringstream input{contents};
  return ResultReader{}.read(input, file_name);
}

Result read_result(const std::string &path) { return ResultReader{}.read(*open_text(path), path); }

} // namespace residency::inline result
