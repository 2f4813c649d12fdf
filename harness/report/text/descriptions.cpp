#include "report/text/descriptions.hpp"

#include "report/text/table.hpp"
#include "result/point_key.hpp"
#include "result/second_kernel.hpp"
#include "util/text.hpp"

namespace residency::report {

std::string device_text(const DeviceIdentity &device) {
  if (device.cus != 0) {
    return text("{} ({}, {})", device.name, device.target, units_text(device));
  }
  return device.name == device.target ? device.name : text("{} ({})", device.name, device.target);
}

std::string headline(const Result &result) {
  const std::string what = device_text(result.device);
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

std::string refusals_sentence(long long refused, long long points) {
  return refused == 0 ? ""
                      : text("{} of the {} never launched, because the runtime refused. A "
                             "prediction of no blocks is exact there.\n",
                             refused, counted(points, "point"));
}

std::vector<std::pair<std::string, std::string>> provenance_of(const Result &result) {
  const Software &software = result.software;
  std::vector<std::pair<std::string, std::string>> parts{
      {"origin", std::string{name_of(result.origin)}},
      {"credit", result.credit},
      {"device", result.device.name},
      {"target", result.device.target},
      {"units", units_text(result.device)},
      {"date", result.date},
      {"suite", result.suite},
      {"points", unless_zero(std::ssize(result.points))},
      {"points that the runtime refused", unless_zero(refused_by_runtime(result))},
      {"points not yet measured", unless_zero(std::ssize(result.pending))},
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

void write_request(JsonWriter &json, const DeviceIdentity &device, const Request &request) {
  const PointKey key = key_of(device, request);
  for (std::size_t index = 0; index < key.size(); ++index) {
    const Axis &axis = all_axes.at(index);
    if (axis.is_switch) {
      json.member(axis.key, key.at(index) != 0);
    } else if (axis.kind != AxisKind::setting || axis.is_set_in(request)) {
      json.member(axis.key, key.at(index));
    }
  }
  if (request.beside) {
    json.key("beside").object([&] { write_second_kernel(json, *request.beside); });
  }
}

std::string kernel_as_typed(const Beside &beside, Vendor vendor) {
  const Request request{.kernel = beside.kernel};
  std::vector<std::string> parts;
  for (const Axis *axis : kernel_axes) {
    if (axis->is_set_in(request)) {
      parts.push_back(text("{}={}", axis->words(vendor).heading, axis->of(request)));
    }
  }
  if (beside.departed_waves != 0) {
    parts.push_back(text("{}={}", departed_key, beside.departed_waves));
  }
  return joined(parts, ",");
}

std::string marks_text(const Point &point) {
  std::vector<std::string_view> names;
  if (const Totals *totals = point.totals()) {
    for (const Mark mark : totals->marks) {
      names.push_back(name_of(mark));
    }
  }
  return joined(names, " ");
}

std::string_view meaning_of(Mark mark) {
  constexpr auto meanings = std::to_array<std::string_view>(
      {"some blocks were counted in part", "the count varied between launches",
       "some units held nothing", "some streams held nothing",
       "a mean, since the waves' places are not known",
       "its count of blocks is more than fits, so the waves are used", "waves were preempted",
       "the trace lost events"});
  static_assert(meanings.size() == names_of(Mark{}).size());
  return meanings.at(static_cast<std::size_t>(mark));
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
  headings.emplace_back("<beside");
  return headings;
}

std::vector<std::string> request_cells(const Request &request, Vendor vendor) {
  std::vector<std::string> cells;
  for (const Axis &axis : all_axes) {
    if (axis.kind != AxisKind::mode) {
      cells.push_back(axis.is_set_in(request) ? std::to_string(axis.of(request)) : "");
    }
  }
  cells.push_back(mode_text(request.kernel.mode));
  cells.push_back(request.beside ? kernel_as_typed(*request.beside, vendor) : "");
  return cells;
}

std::string request_text(const Request &request, Vendor vendor) {
  std::vector<std::string> parts;
  for (const Axis &axis : all_axes) {
    const bool is_unknown = &axis == streams_axis && request.probe == Probe::trace;
    if (axis.kind != AxisKind::mode && axis.is_set_in(request) && !is_unknown) {
      const int value = axis.of(request);
      parts.push_back(axis.phrase.empty() ? counted(value, axis.words(vendor).unit)
                                          : text(fmt::runtime(axis.phrase), value));
    }
  }
  if (request.kernel.mode != Mode{}) {
    parts.push_back(mode_text(request.kernel.mode) + " mode");
  }
  if (request.probe == Probe::counter) {
    parts.emplace_back("counter probe");
  } else if (request.probe == Probe::trace) {
    parts.emplace_back("traced");
  }
  if (request.beside) {
    parts.push_back("beside " + kernel_as_typed(*request.beside, vendor));
  }
  return joined(parts);
}

std::string measured_text(const Point &point, const analysis::Judge &judge) {
  if (point.status() != Status::ok) {
    return point.can_judge() ? "0" : "-";
  }
  if (const BesideCount *second = point.beside()) {
    const std::optional<analysis::Trial> trial =
        second->mixes.empty() ? std::nullopt : judge.trial_of(point);
    const auto held = trial ? trial->seen.blocks_per_cu : std::nullopt;
    return held ? span_text(held->least, held->most)
                : decimal(judge.mean_blocks_per_cu(point.request.second(), second->waves));
  }
  if (const Locations *locations = point.locations()) {
    return span_text(locations->blocks_per_cu.min(), locations->blocks_per_cu.max());
  }
  if (const TracePeak *trace = point.trace()) {
    const int block_waves = waves_per_block(judge.device(), point.request.kernel);
    return std::to_string(trace->waves_per_cu.max() / block_waves);
  }
  return decimal(judge.mean_blocks_per_cu(point));
}

std::string constants_sentence(const Result &result, const analysis::Judge &judge) {
  const std::optional<analysis::GivenConstants> &given = judge.given_constants();
  if (!given) {
    return {};
  }
  if (given->are_used) {
    return text("The model's constants for {} are those of the architecture file {}.\n",
                result.device.target, in_quotes(given->name));
  }
  return text("The architecture file {} has the target {}, so it was not used for {}.\n",
              in_quotes(given->name), given->target, result.device.target);
}

} // namespace residency::report
