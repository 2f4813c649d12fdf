#include "result/point_reader.hpp"

#include "util/text.hpp"

#include <bit>

namespace residency::inline result {
namespace {

RawWave read_raw_wave(const JsonValue &json) {
  RawWords words{};
  for (std::size_t index = 0; index < words.size(); ++index) {
    words.at(index) = json.item(index).word();
  }
  return std::bit_cast<RawWave>(words);
}

Place read_place(const JsonValue &json) {
  const auto part = [&](std::size_t index) {
    return static_cast<std::uint16_t>(json.item(index).number(0, UINT16_MAX));
  };
  return {part(0), part(1), part(2), part(3), part(4)};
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

Mix read_mix(const JsonValue &json) {
  return {json.item(0).number(0, max_block_threads), json.item(1).number(0, max_block_threads),
          json.item(2).number(1, 2 * max_chip_cus)};
}

BesideCount read_beside_count(const JsonValue &json) {
  BesideCount count{.waves = json.at("waves").number(),
                    .blocks = json.at("blocks").number(),
                    .blocks_by_cu = json.numbers_or_none("blocks_by_cu")};
  if (const auto mixes = json.find("mixes")) {
    count.mixes = mixes->list(read_mix);
    std::ranges::sort(count.mixes);
  }
  return count;
}

Beside read_beside(const JsonValue &json, const Request &first) {
  if (first.probe != Probe::census || first.streams != 1) {
    json.reject("only a census on one stream can have a second kernel");
  }
  Request second{.kernel = {.mode = first.kernel.mode}};
  for (const Axis *axis : kernel_axes) {
    const auto value = axis == block_axis ? json.at(axis->key) : json.find(axis->key);
    if (value) {
      second = axis->with(second, value->number(axis->least, axis->most));
    }
  }
  return {second.kernel, json.number_or(departed_key, 0, 0, max_departed_waves)};
}

CensusCount read_census(const JsonValue &json, const JsonValue &outcome, const Kernel &kernel,
                        const DeviceIdentity &device) {
  CensusCount census{.totals = read_totals(outcome),
                     .locations = read_locations(json, outcome, kernel, device),
                     .why_no_locations = printable(outcome.string_or("reason")),
                     .waves_by_stream = outcome.numbers_or_none("waves_by_stream")};
  if (const auto beside = outcome.find("beside")) {
    census.beside = read_beside_count(*beside);
  }
  if (const auto sizes = json.find("allocated")) {
    census.allocation = {.vgprs = sizes->item(0).number(0, max_register_count),
                         .sgprs = sizes->item(1).number(0, max_register_count),
                         .lds_bytes = sizes->item(2).number(0, max_lds_bytes)};
  }
  if (const auto records = json.find("records")) {
    census.records = records->list(read_raw_wave);
  }
  if (const auto places = json.find("places")) {
    census.places = places->list(read_place);
    if (census.places.size() != census.records.size()) {
      places->reject("expected one for each of the records");
    }
  }
  return census;
}

const Axis *read_axis(const JsonValue &json) {
  const auto *axis = std::ranges::find(all_axes, lower_case(json.string()), &Axis::key);
  if (axis == all_axes.end()) {
    json.reject(text("there is no axis {}", in_quotes(json.string())));
  }
  return axis;
}

TracedCu read_traced_cu(const JsonValue &json) {
  return {.die = json.number_or("die", 0),
          .engine = json.at("engine").number(),
          .cu = json.at("cu").number(),
          .half = json.number_if_any("half", 0, 1),
          .peak_waves = json.at("peak_waves").number(0, max_block_threads),
          .timeline = json.numbers_or_none("timeline")};
}

TracePeak read_trace(const JsonValue &outcome) {
  TracePeak trace{.totals = read_totals(outcome),
                  .kernel_name = printable(outcome.string_or("kernel")),
                  .why_marked = printable(outcome.string_or("reason")),
                  .traced_waves = outcome.number_or("traced_waves", 0),
                  .engines_share_a_clock = outcome.boolean_or("engines_share_a_clock", false)};
  if (const auto assumed = outcome.find("assumed")) {
    trace.assumed = assumed->list(read_axis);
  }
  if (const auto interval = outcome.find("interval_cycles")) {
    trace.interval_cycles = interval->large_number();
  }
  const JsonValue cus = outcome.at("traced_cus");
  trace.cus = cus.list(read_traced_cu);
  if (trace.cus.empty() || std::ssize(trace.cus) > 2L * max_chip_cus) {
    cus.reject(text("expected from 1 to {} CUs", 2 * max_chip_cus));
  }
  trace.waves_per_cu =
      read_distribution(outcome.at("waves_per_cu"), static_cast<int>(trace.cus.size()));
  return trace;
}

} // namespace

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
  if (const auto beside = rest.find("beside")) {
    request.beside = read_beside(*beside, request);
  }
  return request;
}

Point read_point(const JsonValue &json, const JsonValue &outcome, const DeviceIdentity &device) {
  Point point{.request = read_request(json, outcome),
              .runtime_blocks_per_cu =
                  outcome.number_if_any("runtime_blocks_per_cu", 0, max_block_threads)};
  if (device.cus == 0 && point.request.probe != Probe::trace) {
    json.reject("the device's key 'cus' is missing, and only a trace can do without it");
  }
  if (const auto status = outcome.at("status").choice<Status>(); status != Status::ok) {
    point.observation = read_no_count(outcome, status);
  } else if (point.request.probe == Probe::trace) {
    point.observation = read_trace(outcome);
  } else if (point.request.probe == Probe::counter) {
    point.observation = CounterPeak{read_totals(outcome)};
  } else {
    point.observation = read_census(json, outcome, point.request.kernel, device);
  }
  return point;
}

} // namespace residency::inline result
