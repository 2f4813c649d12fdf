#include "result/result_file.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <unordered_map>

namespace residency {
namespace {

/// Builds the members of one JSON object as text. Points are most of a file and hold almost nothing
/// but integers, so they skip the library's tree, which would cost more than measuring them.
class Members {
public:
  template <class Value> Members &add(std::string_view key, const Value &json) {
    m_text += text("{}\"{}\":{}", m_text.empty() ? "" : ",", key, json);
    return *this;
  }
  Members &add_word(std::string_view key, std::string_view word) {
    return add(key, text("\"{}\"", word));
  }
  Members &add_if_any(std::string_view key, const std::vector<int> &numbers) {
    if (numbers.empty()) {
      return *this;
    }
    std::string list;
    for (const int number : numbers) {
      list += list.empty() ? '[' : ',';
      list += std::to_string(number);
    }
    return add(key, list + ']');
  }
  [[nodiscard]] const std::string &str() const { return m_text; }
  [[nodiscard]] std::string object() const { return '{' + m_text + '}'; }

private:
  std::string m_text;
};

/// What changes from each point of a sweep to the next.
std::string swept_members(const Kernel &kernel) {
  return text(R"("block":{},"vgprs":{},"lds":{})", kernel.block, kernel.vgprs, kernel.lds_bytes);
}

std::string other_request_members(const Request &request) {
  const Kernel &kernel = request.kernel;
  return text(R"("agprs":{},"sgprs":{},"streams":{},"probe":"{}"{}{}{})", kernel.agprs,
              kernel.sgprs, request.streams, name_of(request.probe),
              request.grid != 0 ? text(R"(,"grid":{})", request.grid) : "",
              kernel.mode.wave_size != 0 ? text(R"(,"wave_size":{})", kernel.mode.wave_size) : "",
              kernel.mode.cu_mode ? R"(,"cu_mode":true)" : "");
}

std::string distribution_object(const Distribution &distribution) {
  Members cus_by_count;
  for (const auto &[count, cus] : distribution.bins) {
    cus_by_count.add(std::to_string(count), cus);
  }
  return text(R"({{"min":{},"max":{},"distribution":{}}})", distribution.min(), distribution.max(),
              cus_by_count.object());
}

std::string outcome_members(const Point &point) {
  Members members;
  members.add_word("status", name_of(point.status));
  if (!point.reason.empty()) {
    members.add("reason", compact_json(point.reason));
  }
  members.add("saturated", point.saturated);
  if (point.status == Status::ok) {
    members.add("waves", point.waves).add("blocks", point.blocks);
  } else {
    members.add("waves", "null").add("blocks", "null");
  }
  if (const auto &locations = point.locations) {
    members.add("blocks_per_cu", distribution_object(locations->blocks_per_cu))
        .add("waves_per_cu", distribution_object(locations->waves_per_cu))
        .add_if_any("waves_by_engine", locations->waves_by_engine)
        .add_if_any("waves_by_die", locations->waves_by_die)
        .add_if_any("blocks_by_cu", locations->blocks_by_cu);
  }
  members.add_if_any("waves_by_stream", point.waves_by_stream)
      .add_if_any("repeat_waves", point.repeat_waves);
  if (!point.marks.empty()) {
    Json marks;
    for (const Mark mark : point.marks) {
      marks.push_back(name_of(mark));
    }
    members.add("marks", compact_json(marks));
  }
  if (point.runtime_blocks_per_cu) {
    members.add("runtime_blocks_per_cu", *point.runtime_blocks_per_cu);
  }
  return members.str();
}

/// On real hardware this differs a little between points that are otherwise alike.
std::string simd_member(const Point &point) {
  return point.locations && !point.locations->waves_by_simd.empty()
             ? ',' + Members{}.add_if_any("waves_by_simd", point.locations->waves_by_simd).str()
             : "";
}

/// What the waves' own registers showed, which no two points share.
std::string register_members(const Point &point) {
  std::string members;
  if (const AllocationSeen &seen = point.allocation; seen != AllocationSeen{}) {
    members = text(R"(,"allocated":[{},{},{}])", seen.vgprs, seen.sgprs, seen.lds_bytes);
  }
  if (!point.records.empty()) {
    members += R"(,"records":)" + compact_json(point.records);
  }
  return members;
}

Json device_json(const DeviceIdentity &device) {
  Json topology = Json::array();
  for (const Engine &engine : device.topology) {
    topology.push_back({{"die", engine.die}, {"engine", engine.engine}, {"cus", engine.cus}});
  }
  const Advertised &advertised = device.advertised;
  return {{"id", device.id},
          {"name", device.name},
          {"target", device.target},
          {"vendor", name_of(device.vendor)},
          {"unit", name_of(device.unit)},
          {"cus", device.cus},
          {"wave_size", device.wave_size},
          {"shader_engines", device.engines},
          {"hardware_queues", device.hardware_queues},
          {"advertised",
           {{"threads_per_block", advertised.threads_per_block},
            {"waves_per_cu", advertised.waves_per_cu},
            {"lds_per_block", advertised.lds_per_block},
            {"lds_per_cu", advertised.lds_per_cu}}},
          {"topology", topology}};
}

Json header_json(const Result &result) {
  const Software &software = result.software;
  const Settings &settings = result.settings;
  return {{"format", result_format},
          {"version", result_version},
          {"origin", name_of(result.origin)},
          {"complete", result.pending.empty()},
          {"date", result.date},
          {"suite", result.suite},
          {"credit", result.credit},
          {"device", device_json(result.device)},
          {"software",
           {{"residency", software.residency},
            {"runtime", software.runtime},
            {"driver", software.driver},
            {"compiler", software.compiler},
            {"probe_hash", software.probe_hash},
            {"environment", software.environment}}},
          {"settings",
           {{"grid", or_null(settings.grid)},
            {"window_polls", or_null(settings.window_polls)},
            {"counter_sleeps", settings.counter_sleeps},
            {"repeats", settings.repeats},
            {"cu_mask", settings.cu_mask},
            {"raw", settings.keep_records}}}};
}

void append_line(std::string &list, const std::string &members) {
  list += list.empty() ? "\n{" : ",\n{";
  list += members;
  list += '}';
}

} // namespace

std::string result_text(const Result &result, Packing packing) {
  std::string points;
  std::string outcomes;
  std::unordered_map<std::string, std::pair<std::size_t, std::string>> shared;
  for (const Point &point : result.points) {
    std::string outcome = other_request_members(point.request) + ',' + outcome_members(point);
    const std::string by_simd = simd_member(point);
    if (packing == Packing::shared_outcomes) {
      const auto [entry, is_new] =
          shared.try_emplace(outcome + (by_simd.empty() ? "" : ","), shared.size(), by_simd);
      const auto &[number, shared_by_simd] = entry->second;
      if (is_new) {
        append_line(outcomes, outcome + by_simd);
      }
      outcome = text(R"("outcome":{}{})", number, by_simd == shared_by_simd ? "" : by_simd);
    } else {
      outcome += by_simd;
    }
    append_line(points, text("{},{}{}", swept_members(point.request.kernel), outcome,
                             register_members(point)));
  }
  std::string pending;
  for (const Request &request : result.pending) {
    append_line(pending, swept_members(request.kernel) + ',' + other_request_members(request));
  }

  std::string file = "{\n";
  const Json header = header_json(result);
  for (const auto &[key, value] : header.items()) {
    file += text("\"{}\": {},\n", key, compact_json(value));
  }
  if (!outcomes.empty()) {
    file += text("\"outcomes\": [{}\n],\n", outcomes);
  }
  if (!pending.empty()) {
    file += text("\"pending\": [{}\n],\n", pending);
  }
  file.reserve(file.size() + points.size() + 32);
  return std::move(file.append("\"points\": [").append(points).append("\n]\n}\n"));
}

} // namespace residency
