#include "hardware/axes.hpp"
#include "result/result_file.hpp"
#include "result/second_kernel.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <bit>
#include <map>

namespace residency::inline result {
namespace {

using Layout = JsonWriter::Layout;

void write_if_any(JsonWriter &json, std::string_view key, const std::vector<int> &numbers) {
  if (!numbers.empty()) {
    json.member(key, numbers);
  }
}

void write_axes(JsonWriter &json, const Request &request, bool finely_swept) {
  for (const Axis &axis : all_axes) {
    const int value = axis.of(request);
    const bool is_left_out = axis.kind >= AxisKind::setting && !axis.is_set_in(request);
    if (axis.is_swept_finely != finely_swept || is_left_out) {
      continue;
    }
    if (axis.is_switch) {
      json.member(axis.key, true);
    } else {
      json.member(axis.key, value);
    }
  }
}

/// What changes from each point of a sweep to the next.
void write_swept(JsonWriter &json, const Request &request) {
  write_axes(json, request, /*finely_swept=*/true);
}

void write_rest_of_request(JsonWriter &json, const Request &request) {
  write_axes(json, request, /*finely_swept=*/false);
  json.member("probe", name_of(request.probe));
  if (request.grid != 0) {
    json.member("grid", request.grid);
  }
}

void write_distribution(JsonWriter &json, const Distribution &distribution) {
  json.object([&] {
    json.member("min", distribution.min());
    json.member("max", distribution.max());
    json.key("distribution").object([&] {
      for (const Distribution::Bin &bin : distribution.bins) {
        json.member(std::to_string(bin.count), bin.cus);
      }
    });
  });
}

void write_totals(JsonWriter &json, const Totals &totals) {
  json.member("saturated", totals.saturated);
  json.member("waves", totals.waves);
  json.member("blocks", totals.blocks);
  write_if_any(json, "repeat_waves", totals.repeat_waves);
  if (!totals.marks.empty()) {
    json.key("marks").list([&] {
      for (const Mark mark : totals.marks) {
        json.value(name_of(mark));
      }
    });
  }
}

void write_beside_count(JsonWriter &json, const BesideCount &count) {
  json.member("waves", count.waves);
  json.member("blocks", count.blocks);
  if (count.mixes.empty()) {
    return;
  }
  write_distribution(json.key("blocks_per_cu"), count.blocks_per_cu());
  write_if_any(json, "blocks_by_cu", count.blocks_by_cu);
  json.member("cus_with_both", count.cus_with_both());
  json.key("mixes").list([&] {
    for (const Mix &mix : count.mixes) {
      json.value(std::array{mix.first_blocks, mix.second_blocks, mix.cus});
    }
  });
}

void write_beside(JsonWriter &json, const Request &request, const BesideCount *count) {
  if (!request.beside) {
    return;
  }
  json.key("beside").object([&] {
    write_second_kernel(json, *request.beside);
    if (count != nullptr) {
      write_beside_count(json, *count);
    }
  });
}

void write_observation(JsonWriter &json, const NoCount &no_count) {
  if (no_count.refused_by) {
    json.member("refused_by", name_of(*no_count.refused_by));
  }
  json.member("saturated", false);
  json.member("waves", std::nullopt);
  json.member("blocks", std::nullopt);
}

void write_observation(JsonWriter &json, const CounterPeak &peak) {
  write_totals(json, peak.totals);
}

void write_observation(JsonWriter &json, const CensusCount &census) {
  write_totals(json, census.totals);
  if (const auto &locations = census.locations) {
    write_distribution(json.key("blocks_per_cu"), locations->blocks_per_cu);
    write_distribution(json.key("waves_per_cu"), locations->waves_per_cu);
    write_if_any(json, "waves_by_engine", locations->waves_by_engine);
    write_if_any(json, "waves_by_die", locations->waves_by_die);
    write_if_any(json, "blocks_by_cu", locations->blocks_by_cu);
  }
  write_if_any(json, "waves_by_stream", census.waves_by_stream);
}

void write_traced_cu(JsonWriter &json, const TracedCu &cu) {
  json.object([&] {
    json.member("die", cu.die);
    json.member("engine", cu.engine);
    json.member("cu", cu.cu);
    if (cu.half) {
      json.member("half", *cu.half);
    }
    json.member("peak_waves", cu.peak_waves);
    json.member("timeline", cu.timeline);
  });
}

void write_observation(JsonWriter &json, const TracePeak &trace) {
  write_totals(json, trace.totals);
  write_distribution(json.key("waves_per_cu"), trace.waves_per_cu);
  json.member("kernel", trace.kernel_name);
  json.member("assumed", keys_of(trace.assumed));
  json.member("traced_waves", trace.traced_waves);
  json.member("interval_cycles", trace.interval_cycles);
  json.member("engines_share_a_clock", trace.engines_share_a_clock);
  json.key("traced_cus").list([&] {
    for (const TracedCu &cu : trace.cus) {
      write_traced_cu(json, cu);
    }
  });
}

/// What many points of a sweep can share.
void write_outcome(JsonWriter &json, const Point &point) {
  write_rest_of_request(json, point.request);
  json.member("status", name_of(point.status()));
  if (!point.reason().empty()) {
    json.member("reason", point.reason());
  }
  std::visit([&](const auto &seen) { write_observation(json, seen); }, point.observation);
  write_beside(json, point.request, point.beside());
  if (point.runtime_blocks_per_cu) {
    json.member("runtime_blocks_per_cu", *point.runtime_blocks_per_cu);
  }
}

/// On real hardware this differs a little between points that are otherwise alike.
const std::vector<int> &waves_by_simd(const Point &point) {
  static const std::vector<int> unknown;
  return point.locations() != nullptr ? point.locations()->waves_by_simd : unknown;
}

/// What the waves' own registers showed, which no two points share.
void write_registers(JsonWriter &json, const Point &point) {
  const CensusCount *census = point.census();
  if (census == nullptr) {
    return;
  }
  if (const AllocationSeen &seen = census->allocation; seen != AllocationSeen{}) {
    json.member("allocated", std::array{seen.vgprs, seen.sgprs, seen.lds_bytes});
  }
  if (!census->records.empty()) {
    json.key("records").list([&] {
      for (const RawWave &wave : census->records) {
        json.value(std::bit_cast<RawWords>(wave));
      }
    });
  }
  if (!census->places.empty()) {
    json.key("places").list([&] {
      for (const Place &at : census->places) {
        json.value(std::array{at.die, at.engine, at.cu, at.simd, at.slot});
      }
    });
  }
}

/// The distinct outcomes of a result, each by the first point that has it.
struct SharedOutcomes {
  std::vector<const Point *> first_points;
  std::vector<std::size_t> index_by_point;
};

SharedOutcomes shared_outcomes(const std::vector<Point> &points) {
  SharedOutcomes shared;
  std::map<std::pair<JsonMembers, bool>, std::size_t> indices;
  for (const Point &point : points) {
    JsonMembers outcome =
        JsonWriter::members_of([&](JsonWriter &json) { write_outcome(json, point); });
    const auto [entry, is_new] =
        indices.try_emplace({std::move(outcome), waves_by_simd(point).empty()}, indices.size());
    if (is_new) {
      shared.first_points.push_back(&point);
    }
    shared.index_by_point.push_back(entry->second);
  }
  return shared;
}

/// A list of objects, with a line for each.
template <class Items, class WriteMembers>
void write_lines(JsonWriter &json, const Items &items, WriteMembers write_members) {
  const auto write_each = [&] {
    for (const auto &item : items) {
      json.object([&] { write_members(item); });
    }
  };
  json.list(write_each, Layout::item_per_line);
}

void write_plain_points(JsonWriter &json, const std::vector<Point> &points) {
  write_lines(json.key("points"), points, [&](const Point &point) {
    write_swept(json, point.request);
    write_outcome(json, point);
    write_if_any(json, "waves_by_simd", waves_by_simd(point));
    write_registers(json, point);
  });
}

void write_packed_points(JsonWriter &json, const std::vector<Point> &points) {
  const SharedOutcomes shared = shared_outcomes(points);
  write_lines(json.key("outcomes"), shared.first_points, [&](const Point *first) {
    write_outcome(json, *first);
    write_if_any(json, "waves_by_simd", waves_by_simd(*first));
  });
  write_lines(json.key("points"), points, [&](const Point &point) {
    const std::size_t outcome = shared.index_by_point[&point - points.data()];
    write_swept(json, point.request);
    json.member("outcome", outcome);
    if (waves_by_simd(point) != waves_by_simd(*shared.first_points[outcome])) {
      json.member("waves_by_simd", waves_by_simd(point));
    }
    write_registers(json, point);
  });
}

Json device_json(const DeviceIdentity &device) {
  Json topology = Json::array();
  for (const Engine &engine : device.topology) {
    topology.push_back({{"die", engine.die}, {"engine", engine.engine}, {"cus", engine.cus}});
  }
  const Advertised &advertised = device.advertised;
  Json json{{"id", device.id},
            {"name", device.name},
            {"target", device.target},
            {"vendor", name_of(device.vendor)},
            {"unit", name_of(device.unit)},
            {"cus", device.cus},
            {"wave_size", device.wave_size},
            {"shader_engines", device.engines.value_or(0)},
            {"hardware_queues", device.hardware_queues},
            {"advertised",
             {{"threads_per_block", advertised.threads_per_block},
              {"waves_per_cu", advertised.waves_per_cu},
              {"lds_per_block", advertised.lds_per_block},
              {"lds_per_cu", advertised.lds_per_cu}}},
            {"topology", topology}};
  if (device.cus == 0) {
    json["cus"] = nullptr;
  }
  if (advertised.cus) {
    json["advertised"]["cus"] = *advertised.cus;
  }
  return json;
}

Json registers_json(const Kernel &kernel) {
  return {{"vgprs", kernel.vgprs}, {"agprs", kernel.agprs}, {"sgprs", kernel.sgprs}};
}

Json header_json(const Result &result) {
  const Software &software = result.software;
  const Settings &settings = result.settings;
  Json json{{"format", result_format},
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
  if (result.probes) {
    json["base_probe"] = registers_json(result.probes->base);
    json["largest_probe"] = registers_json(result.probes->largest);
  }
  if (!software.simulation_hash.empty()) {
    json["software"]["simulation_hash"] = software.simulation_hash;
  }
  return json;
}

} // namespace

void write_result(JsonWriter &json, const Result &result, Packing packing) {
  const auto write_members = [&] {
    json.members(header_json(result));
    if (!result.pending.empty()) {
      write_lines(json.key("pending"), result.pending, [&](const Request &request) {
        write_swept(json, request);
        write_rest_of_request(json, request);
        write_beside(json, request, nullptr);
      });
    }
    if (packing == Packing::shared_outcomes) {
      write_packed_points(json, result.points);
    } else {
      write_plain_points(json, result.points);
    }
  };
  json.object(write_members, Layout::item_per_line);
}

void save_result(const std::string &path, const Result &result) {
  write_output(path, [&](const Sink &sink) {
    JsonWriter json{sink};
    write_result(json, result);
  });
}

void save_results(const std::string &path, const std::vector<Result> &results) {
  write_output(path, [&](const Sink &sink) {
    JsonWriter json{sink};
    const auto write_each = [&] {
      for (const Result &result : results) {
        write_result(json, result);
      }
    };
    json.list(write_each, Layout::item_per_line);
  });
}

std::string result_text(const Result &result, Packing packing) {
  std::string contents;
  JsonWriter json{[&](std::string_view piece) { contents += piece; }};
  write_result(json, result, packing);
  return contents;
}

} // namespace residency::inline result
