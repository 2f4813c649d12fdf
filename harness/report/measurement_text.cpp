#include "report/measurement_text.hpp"

#include "analysis/predictions_file.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <set>

namespace residency {
namespace {

std::string unless_zero(int value) { return value == 0 ? "" : std::to_string(value); }

std::string notes_on(const Point &point) {
  std::vector<std::string> notes;
  if (point.status != Status::ok) {
    notes.push_back(text("{}: {}", name_of(point.status), point.reason));
  } else if (!point.saturated) {
    notes.emplace_back("unsaturated");
  }
  for (const Mark mark : point.marks) {
    if (mark == Mark::varies && !point.repeat_waves.empty()) {
      const auto [least, most] = std::ranges::minmax(point.repeat_waves);
      notes.push_back(text("varies: {} waves", span_text(least, most)));
    } else if (mark == Mark::absent_streams) {
      notes.push_back(text("{} of {} streams resident",
                           point.request.streams - std::ranges::count(point.waves_by_stream, 0),
                           point.request.streams));
    } else if (mark != Mark::no_locations) {
      notes.emplace_back(name_of(mark));
    }
  }
  return joined(notes);
}

std::string marked(std::string value, std::optional<Verdict> verdict) {
  constexpr auto signs = std::to_array<std::string_view>({"  ", " ~", " ~", " !"});
  return value.append(signs.at(static_cast<std::size_t>(verdict.value_or(Verdict::exact))));
}

struct Agreement {
  int scored = 0;
  int near = 0;
  int wrong = 0;

  void add(std::optional<Verdict> verdict) {
    scored += verdict ? 1 : 0;
    near += verdict == Verdict::close || verdict == Verdict::placement ? 1 : 0;
    wrong += verdict == Verdict::wrong ? 1 : 0;
  }
  [[nodiscard]] std::string sentence(std::string_view who) const {
    if (scored == 0) {
      return {};
    }
    return text("{} is exact on {} of {}{}{}.\n", who, scored - near - wrong,
                counted(scored, "point"), near > 0 ? text(", near (~) on {}", near) : "",
                wrong > 0 ? text(", and wrong (!) on {}", wrong) : "");
  }
};

} // namespace

std::string headline(const Result &result) {
  const DeviceIdentity &device = result.device;
  const std::string what =
      text("{} ({}, {})", device.name, device.target, counted(device.cus, name_of(device.unit)));
  switch (result.origin) {
  case Origin::simulated:
    return text("SIMULATED {}: not a measurement", what);
  case Origin::imported:
    return text("{}, imported{}{}", what, result.credit.empty() ? "" : " from ", result.credit);
  case Origin::measured:
    break;
  }
  return text("{}, measured with {}", what, result.software.runtime);
}

std::string refusals_sentence(const Result &result) {
  const std::ptrdiff_t refused = refused_by_runtime(result);
  return refused == 0 ? ""
                      : text("{} of the {} never launched, because the runtime refused. A "
                             "prediction of no blocks is exact there.\n",
                             refused, counted(std::ssize(result.points), "point"));
}

std::vector<std::pair<std::string, std::string>> provenance_of(const Result &result) {
  const Software &software = result.software;
  std::vector<std::pair<std::string, std::string>> parts{
      {"origin", std::string{name_of(result.origin)}},
      {"credit", result.credit},
      {"device", result.device.name},
      {"target", result.device.target},
      {"units", counted(result.device.cus, name_of(result.device.unit))},
      {"date", result.date},
      {"suite", result.suite},
      {"points", unless_zero(static_cast<int>(result.points.size()))},
      {"points that the runtime refused",
       unless_zero(static_cast<int>(refused_by_runtime(result)))},
      {"points not yet measured", unless_zero(static_cast<int>(result.pending.size()))},
      {"CU mask", result.settings.cu_mask},
      {"runtime", software.runtime},
      {"driver", software.driver},
      {"compiler", software.compiler},
      {"residency", software.residency},
      {"probe hash", software.probe_hash}};
  std::erase_if(parts, [](const auto &part) { return part.second.empty(); });
  parts.insert(parts.end(), software.environment.begin(), software.environment.end());
  return parts;
}

Json request_json(const DeviceIdentity &device, const Request &request) {
  Json json;
  const PointKey key = key_of(device, request);
  for (std::size_t index = 0; index < key.size(); ++index) {
    const Axis &axis = all_axes.at(index);
    json[std::string{axis.key}] = axis.is_switch ? Json(key.at(index) != 0) : Json(key.at(index));
  }
  return json;
}

std::string mode_text(Mode mode) {
  std::vector<std::string> parts;
  if (mode.wave_size != 0) {
    parts.push_back(text("wave{}", mode.wave_size));
  }
  if (mode.cu_mode) {
    parts.emplace_back("CU");
  }
  return joined(parts, " ");
}

std::vector<std::string> request_headings(Vendor vendor) {
  std::vector<std::string> headings;
  for (const Axis &axis : all_axes) {
    if (axis.kind != AxisKind::mode) {
      headings.emplace_back(axis.words(vendor).heading);
    }
  }
  headings.emplace_back("<mode");
  return headings;
}

std::vector<std::string> request_cells(const Request &request) {
  std::vector<std::string> cells;
  for (const Axis &axis : all_axes) {
    if (axis.kind != AxisKind::mode) {
      cells.push_back(unless_zero(axis.of(request)));
    }
  }
  cells.push_back(mode_text(request.kernel.mode));
  return cells;
}

std::string request_text(const Request &request, Vendor vendor) {
  std::vector<std::string> parts;
  for (const Axis &axis : all_axes) {
    if (axis.kind != AxisKind::mode && axis.of(request) != 0) {
      parts.push_back(counted(axis.of(request), axis.words(vendor).unit));
    }
  }
  if (request.kernel.mode != Mode{}) {
    parts.push_back(mode_text(request.kernel.mode) + " mode");
  }
  if (request.probe == Probe::counter) {
    parts.emplace_back("counter probe");
  }
  return joined(parts);
}

std::string measured_text(const Point &point, const Judge &judge) {
  if (point.status != Status::ok) {
    return point.status == Status::unlaunchable ? "0" : "-";
  }
  return point.locations
             ? span_text(point.locations->blocks_per_cu.min(), point.locations->blocks_per_cu.max())
             : decimal(judge.mean_blocks_per_cu(point));
}

std::string measurement_text(const Result &result, const Judge &judge) {
  const bool simulated = result.origin == Origin::simulated;
  const std::string found = simulated ? "simulated" : "measured";
  std::vector<std::string> headings = request_headings(result.device.vendor);
  headings.insert(headings.end(), {"waves", found, "model  ", "runtime  ", "<limiter", "<notes"});
  Table table{headings};
  Agreement with_model;
  Agreement with_runtime;
  std::set<std::string> footnotes;

  for (const Point &point : result.points) {
    std::vector<std::string> row = request_cells(point.request);
    row.insert(row.end(), {point.status == Status::ok ? std::to_string(point.waves) : "-",
                           measured_text(point, judge), "", "", "", notes_on(point)});
    const auto cell = row.end() - 4;
    const Kernel &kernel = point.request.kernel;
    if (const auto claim = judge.claim(the_model(), point.request);
        claim && claim->occupancy && judge.chip()) {
      const auto verdict = judge.verdict(point, *claim);
      with_model.add(verdict);
      const Occupancy &occupancy = *claim->occupancy;
      cell[0] = marked(claim->queue_limited
                           ? decimal(judge.mean_blocks_per_cu(point.request, claim->waves))
                           : span_text(occupancy.blocks_per_cu_min, occupancy.blocks_per_cu),
                       verdict);
      cell[2] = limiter_text(*claim);
      if (const Architecture &architecture = judge.chip()->architecture;
          !architecture.doubts.empty()) {
        for (const std::string &doubt : doubts_about(in_mode(architecture, kernel.mode), kernel)) {
          footnotes.insert(text("Uncertain: {}.\n", doubt));
        }
      }
    }
    if (const auto claim = judge.runtime_claim(point)) {
      const auto verdict = judge.verdict(point, *claim);
      with_runtime.add(verdict);
      cell[1] = marked(decimal(claim->blocks_per_cu), verdict);
    }
    if (point.has(Mark::no_locations)) {
      footnotes.insert(
          text("Some figures per {} are means: {}.\n", name_of(result.device.unit), point.reason));
    } else if (point.request.probe == Probe::counter) {
      footnotes.insert("The counter gives only a total, so its figures are means.\n");
    }
    table.add(std::move(row));
  }
  if (std::ranges::any_of(result.points,
                          [](const Point &point) { return point.request.kernel.mode.cu_mode; })) {
    footnotes.insert("Rows in CU mode are per CU, not per WGP.\n");
  }
  if (!judge.chip()) {
    footnotes.insert(text(
        "The model has no record for {}.{}\n", result.device.target,
        result.device.vendor == Vendor::other ? "" : " `residency characterise` can make one."));
  }
  return text("{}\nWaves are for the whole device; {} and predicted figures are blocks per "
              "{}.\n\n{}\n{}{}{}",
              headline(result), found, name_of(result.device.unit), table.plain(),
              with_model.sentence("The model"), with_runtime.sentence("The runtime"),
              refusals_sentence(result) + joined(footnotes, ""));
}

} // namespace residency
