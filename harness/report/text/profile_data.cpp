#include "report/text/profile_data.hpp"

#include "report/text/prediction_output.hpp"
#include "report/text/profile_summary.hpp"
#include "util/escape.hpp"
#include "util/files.hpp"
#include "util/json_writer.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

using analysis::LaunchFinding;
using analysis::ProfileExplanation;

/// The keys of `predict`, each of which is null where nothing gives it.
Json ceiling_json(const LaunchFinding &finding) {
  const analysis::Ceiling &ceiling = *finding.ceiling;
  const std::optional<analysis::Prediction> &prediction = ceiling.prediction;
  Json json;
  if (prediction) {
    json = prediction_json(*prediction);
  } else {
    json = prediction_json({.occupancy = {.simds_per_cu = 1}});
    for (Json &value : json) {
      value = nullptr;
    }
    json["target"] = finding.chip->architecture.target;
    json["unit"] = name_of(finding.chip->architecture.unit);
    json["block"] = or_null(finding.shape->block);
  }
  if (ceiling.lacks_registers()) {
    json["vgprs"] = json["agprs"] = json["sgprs"] = nullptr;
  }
  const analysis::CountBounds bounds = ceiling.blocks_per_cu;
  json["blocks_per_cu_bounds"] =
      bounds.most > 0 ? Json{{"min", bounds.least}, {"max", bounds.most}} : Json{};
  json["device"] = finding.chip->name;
  json["device_blocks"] = or_null(ceiling.device_blocks);
  json["from_binary"] = ceiling.is_from_binary;
  return json;
}

/// Gives each member that is the row's own to `write`, by its key.
template <class Write> void for_each_launch_member(const LaunchFinding &finding, Write write) {
  const std::optional<analysis::AchievedWaves> achieved = finding.achieved();
  const auto per_cu = [&](double analysis::AchievedWaves::*waves) {
    return achieved ? std::optional{finding.per_cu(*achieved.*waves)} : std::nullopt;
  };
  write("name", finding.kernel->name);
  write("launches", finding.totals->launches);
  write("time_ns", finding.totals->time_if_any_ns());
  write("share", finding.share);
  write("grid", finding.grid_blocks);
  write("fill", finding.fill());
  write("last_round_loss", finding.last_round_loss());
  write("bound_by", name_of(finding.bound_by()));
  write("settled", finding.is_settled());
  write("achieved_waves_per_cu", per_cu(&analysis::AchievedWaves::per_simd));
  write("highest_achieved_waves_per_cu", per_cu(&analysis::AchievedWaves::highest_per_simd));
  write("achieved_from", achieved ? std::optional{achieved->counter} : std::nullopt);
  write("above_ceiling", finding.is_above_ceiling());
  write("assumed", assumed_keys(finding.gaps()));
  write("notes", finding.notes());
}

Json summary_json(const ProfileExplanation &explanation) {
  Json bound_by;
  for (const auto &[kind, bound] : explanation.bound_shares) {
    bound_by[std::string{name_of(kind)}] = {{"share", bound.share},
                                            {"assumed", bound.unsettled_share}};
  }
  Json advice = Json::array();
  for (const analysis::Advice &each : explanation.advice) {
    advice.push_back({{"name", explanation.findings[each.row].kernel->name},
                      {"index", each.row},
                      {"share", each.share},
                      {"change", name_of(each.remedy)},
                      {"text", advice_text(each, explanation)}});
  }
  return {{"launches", explanation.totals.launches},
          {"time_ns", or_null(explanation.totals.time_if_any_ns())},
          {"shares_of", explanation.has_times() ? "time" : "launches"},
          {"bound_by", bound_by},
          {"advice", advice},
          {"caveat", occupancy_caveat},
          {"warnings", profile_warnings(explanation)},
          {"missing", gap_sentences(explanation)}};
}

Json source_json(const imports::Profile::Source &source, const Chip &chip) {
  return {{"process", source.process},
          {"rank", or_null(source.rank)},
          {"gpu", source.gpu},
          {"device", chip.name},
          {"target", chip.architecture.target},
          {"cus", chip.cus > 0 ? Json(chip.cus) : Json()},
          {"format", name_of(source.format)},
          {"launches", source.totals.launches},
          {"time_ns", or_null(source.totals.time_if_any_ns())}};
}

template <class Value> std::string cell_of(const Value &value) {
  if constexpr (std::is_floating_point_v<Value>) {
    return text("{:.6g}", value);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return text("{}", value);
  } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
    return csv_cell(value);
  } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    return csv_cell(joined(value, "; "));
  } else if constexpr (std::ranges::range<Value>) {
    return joined(value, "+");
  } else {
    return value ? cell_of(*value) : "";
  }
}

constexpr auto plain_ceiling_columns = std::to_array<const char *>(
    {"device", "target", "unit", "block", "vgprs", "agprs", "sgprs", "lds", "wave_size",
     "blocks_per_cu", "waves_per_cu", "waves_per_simd", "device_blocks"});
constexpr std::string_view other_ceiling_columns =
    "least_blocks_per_cu,most_blocks_per_cu,limiters,next_step";

std::string ceiling_cells(const LaunchFinding &finding) {
  const Json json = ceiling_json(finding);
  std::string cells;
  for (const char *key : plain_ceiling_columns) {
    const Json &value = json.at(key);
    if (!value.is_null()) {
      cells += value.is_string() ? csv_cell(value.get<std::string>()) : value.dump();
    }
    cells += ',';
  }
  const analysis::Ceiling &ceiling = *finding.ceiling;
  if (!ceiling.prediction) {
    return cells + ",,,";
  }
  return text("{}{},{},{},{}", cells, ceiling.blocks_per_cu.least, ceiling.blocks_per_cu.most,
              joined(limiter_names(ceiling.prediction->occupancy), "+"),
              next_step_text(*ceiling.prediction));
}

/// Many rows share a ceiling, which is rendered once.
template <class Render> auto once_per_ceiling(Render render) {
  using Rendered = std::invoke_result_t<Render, const LaunchFinding &>;
  return [render, known = std::unordered_map<const analysis::Ceiling *, Rendered>{}](
             const LaunchFinding &finding) mutable -> const Rendered & {
    const auto found = known.find(finding.ceiling);
    return found != known.end() ? found->second : (known[finding.ceiling] = render(finding));
  };
}

} // namespace

void print_profile_json(const ProfileExplanation &explanation) {
  constexpr auto lines = JsonWriter::Layout::item_per_line;
  JsonWriter json{print};
  auto ceiling_members = once_per_ceiling([](const LaunchFinding &finding) {
    return JsonWriter::members_of([&](JsonWriter &part) { part.members(ceiling_json(finding)); });
  });
  const auto write_kernels = [&] {
    for (const LaunchFinding &finding : explanation.findings) {
      json.object([&] {
        for_each_launch_member(
            finding, [&](std::string_view key, const auto &value) { json.member(key, value); });
        json.members(ceiling_members(finding));
      });
    }
  };
  const auto write_sources = [&] {
    for (const imports::Profile::Source &source : explanation.profile->sources) {
      json.tree(source_json(source, explanation.profile->chips[source.chip]));
    }
  };
  const auto write_members = [&] {
    json.members(summary_json(explanation));
    json.key("gpus").list(write_sources, lines);
    json.key("kernels").list(write_kernels, lines);
  };
  json.object(write_members, lines);
}

void print_profile_csv(const ProfileExplanation &explanation) {
  std::string piece;
  for_each_launch_member(
      explanation.findings.front(),
      [&](std::string_view key, const auto & /*value*/) { piece.append(key).push_back(','); });
  piece += text("{},{}\n", joined(plain_ceiling_columns, ","), other_ceiling_columns);
  auto cells_of_ceiling = once_per_ceiling(ceiling_cells);
  for (const LaunchFinding &finding : explanation.findings) {
    for_each_launch_member(finding, [&](std::string_view /*key*/, const auto &value) {
      piece.append(cell_of(value)).push_back(',');
    });
    piece.append(cells_of_ceiling(finding)).push_back('\n');
    if (piece.size() > mebibyte / 4) {
      print(piece);
      piece.clear();
    }
  }
  print(piece);
}

} // namespace residency::report
