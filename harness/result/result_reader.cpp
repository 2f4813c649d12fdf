#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_input.hpp"
#include "util/text.hpp"

namespace residency {
namespace {

// Room for the longest sweep allowed.
constexpr std::size_t max_result_bytes = 1024 * mebibyte;

std::optional<int> optional_number(const JsonValue &object, std::string_view key, int least,
                                   int most) {
  const auto found = object.find(key);
  return found ? std::optional{found->number(least, most)} : std::nullopt;
}

/// `rest` is `json` itself, or the outcome that it shares with other points.
Request read_request(const JsonValue &json, const JsonValue &rest) {
  const int wave_size = rest.number_or("wave_size", 0, 16, 1024);
  return {rest.at("probe").choice<Probe>(),
          {json.at("block").number(1, max_block_threads),
           json.number_or("vgprs", 0, 0, max_register_count),
           rest.number_or("agprs", 0, 0, max_register_count),
           rest.number_or("sgprs", 0, 0, max_register_count),
           json.number_or("lds", 0, 0, max_lds_bytes),
           {wave_size, rest.boolean_or("cu_mode", false)}},
          rest.at("streams").number(1, max_streams),
          rest.number_or("grid", 0, 0, Settings::max_grid)};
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
    for (const std::string &key : cus_by_count->keys()) {
      const int count = whole_number(key).value_or(-1);
      if (count < 0) {
        cus_by_count->reject(text("{} is not a count", in_quotes(key)));
      }
      distribution.bins.push_back({count, cus_by_count->at(key).number(0, 2 * max_chip_cus)});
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

Point read_point(const JsonValue &json, const std::optional<JsonValue> &outcomes,
                 const DeviceIdentity &device) {
  const auto shared = outcomes ? json.find("outcome") : std::nullopt;
  const JsonValue outcome = outcomes && shared ? outcomes->item(shared->number()) : json;
  Point point{read_request(json, outcome)};
  if (const auto records = json.find("records")) {
    point.records = records->list(read_raw_wave);
  }
  if (const auto sizes = json.find("allocated")) {
    point.allocation = {sizes->item(0).number(0, max_register_count),
                        sizes->item(1).number(0, max_register_count),
                        sizes->item(2).number(0, max_lds_bytes)};
  }
  point.status = outcome.at("status").choice<Status>();
  point.reason = printable(outcome.string_or("reason"));
  if (point.status == Status::unlaunchable) {
    point.refused_by = read_refuser(outcome, point.reason);
  }
  if (point.status == Status::ok) {
    point.saturated = outcome.at("saturated").boolean();
    point.waves = outcome.at("waves").number();
    point.blocks = outcome.at("blocks").number();
  }
  if (const auto blocks_per_cu = outcome.find("blocks_per_cu")) {
    const int cus = cus_in(device, point.request.kernel.mode);
    const auto waves_per_cu = outcome.find("waves_per_cu");
    Locations locations{
        read_distribution(*blocks_per_cu, cus),
        read_distribution(waves_per_cu.value_or(*blocks_per_cu), cus),
        (json.find("waves_by_simd") ? json : outcome).numbers_or_none("waves_by_simd"),
        outcome.numbers_or_none("waves_by_engine"),
        outcome.numbers_or_none("waves_by_die"),
        outcome.numbers_or_none("blocks_by_cu")};
    for (Distribution::Bin &bin : locations.waves_per_cu.bins) {
      bin.count *= waves_per_cu ? 1 : std::min(waves_per_block(device, point.request.kernel), 1024);
    }
    point.locations = std::move(locations);
  }
  point.waves_by_stream = outcome.numbers_or_none("waves_by_stream");
  point.repeat_waves = outcome.numbers_or_none("repeat_waves");
  if (const auto marks = outcome.find("marks")) {
    point.marks = marks->list([](const JsonValue &mark) { return mark.choice<Mark>(); });
  }
  point.runtime_blocks_per_cu =
      optional_number(outcome, "runtime_blocks_per_cu", 0, max_block_threads);
  return point;
}

DeviceIdentity read_device(const JsonValue &json) {
  DeviceIdentity device{.id = printable(json.string_or("id")),
                        .name = printable(json.at("name").string()),
                        .target = printable(json.at("target").string()),
                        .unit = json.at("unit").choice<Unit>(),
                        .cus = json.at("cus").number(1, max_chip_cus),
                        .engines = json.number_or("shader_engines", 0, 0, max_chip_cus),
                        .hardware_queues = json.number_or("hardware_queues", 4, 1, 1024)};
  const auto vendor = json.find("vendor");
  const Vendor by_unit = device.unit == Unit::sm ? Vendor::nvidia : Vendor::amd;
  device.vendor = vendor ? vendor->choice<Vendor>() : by_unit;
  device.wave_size = json.number_or("wave_size", device.unit == Unit::cu ? 64 : 32, 1, 1024);
  if (const auto advertised = json.find("advertised")) {
    device.advertised = {advertised->number_or("threads_per_block", 0),
                         advertised->number_or("waves_per_cu", 0),
                         advertised->number_or("lds_per_block", 0),
                         advertised->number_or("lds_per_cu", 0), advertised->number_or("cus", 0)};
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
    for (const std::string &name : environment->keys()) {
      software.environment[printable(name)] = printable(environment->at(name).string());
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

} // namespace

Result parse_result(std::string_view contents, const std::string &file_name) {
  const JsonValue json = JsonValue::parse(contents, file_name);
  if (json.string_or("format") != result_format) {
    json.reject(text(R"(not a result file: its "format" is not "{}")", result_format));
  }
  if (const int version = json.at("version").number(1); version > result_version) {
    json.reject(text("this result has format version {}, and this residency reads up to version "
                     "{}; use a newer residency",
                     version, result_version));
  }
  Result result{.origin = json.at("origin").choice<Origin>(),
                .date = printable(json.string_or("date")),
                .suite = printable(json.string_or("suite")),
                .credit = printable(json.string_or("credit")),
                .device = read_device(json.at("device")),
                .software = read_software(json.at("software"))};
  if (const auto settings = json.find("settings")) {
    result.settings = read_settings(*settings);
  }
  const auto outcomes = json.find("outcomes");
  result.points = json.at("points").list(
      [&](const JsonValue &point) { return read_point(point, outcomes, result.device); });
  if (const auto pending = json.find("pending")) {
    result.pending =
        pending->list([](const JsonValue &request) { return read_request(request, request); });
  }
  if (!json.boolean_or("complete", true) && result.pending.empty()) {
    json.reject("this result is marked as unfinished, but lists no pending points");
  }
  return result;
}

Result read_result(const std::string &path) {
  return parse_result(read_text(path, max_result_bytes), path);
}

} // namespace residency
