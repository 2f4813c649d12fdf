#include "report/prediction_output.hpp"

#include "hardware/axes.hpp"
#include "report/table.hpp"
#include "util/text.hpp"

namespace residency {
namespace {

std::string bounds_text(const Prediction &prediction) {
  const Kernel &kernel = prediction.kernel;
  const Occupancy &occupancy = prediction.occupancy;
  const Allocation &allocation = occupancy.allocation;
  const std::array<std::pair<std::string, int>, all_resources.size()> amounts{{
      {std::to_string(occupancy.waves_per_block), occupancy.waves_per_block},
      {kernel.agprs > 0 ? text("{}+{}", kernel.vgprs, kernel.agprs) : std::to_string(kernel.vgprs),
       allocation.vgprs},
      {std::to_string(kernel.sgprs), allocation.sgprs},
      {std::to_string(kernel.lds_bytes), allocation.lds_bytes},
      {"", 0},
  }};
  Table table{{"<resource", "asked", "allocated", "blocks allowed", "<"}};
  for (const Resource resource : all_resources) {
    const auto &[asked, allocated] = amounts.at(static_cast<std::size_t>(resource));
    const int bound = occupancy.bound(resource);
    table.add({std::string{name_of(resource)}, asked,
               allocated == 0 ? "" : std::to_string(allocated),
               bound == unlimited ? "any" : std::to_string(bound),
               bound == occupancy.blocks_per_cu ? "<- limiter" : ""});
  }
  return table.plain("  ");
}

} // namespace

Json prediction_json(const Prediction &prediction) {
  const Kernel &kernel = prediction.kernel;
  const Occupancy &occupancy = prediction.occupancy;
  Json next;
  if (const auto &step = prediction.next) {
    next = {{"blocks_per_cu", step->occupancy.blocks_per_cu},
            {"waves_per_simd", step->occupancy.waves_per_simd()}};
    for (const Axis *axis : pressure_axes) {
      if (const int shed = kernel.*axis->amount - step->kernel.*axis->amount; shed > 0) {
        next["shed"][std::string{axis->key}] = shed;
      }
    }
  }
  Json json{{"target", prediction.target},
            {"unit", name_of(prediction.unit)},
            {"block", kernel.block},
            {"vgprs", kernel.vgprs},
            {"agprs", kernel.agprs},
            {"sgprs", kernel.sgprs},
            {"lds", kernel.lds_bytes},
            {"wave_size", kernel.mode.wave_size},
            {"launchable", occupancy.launchable()},
            {"blocks_per_cu", occupancy.blocks_per_cu},
            {"blocks_per_cu_min", occupancy.blocks_per_cu_min},
            {"waves_per_cu", occupancy.waves_per_cu()},
            {"waves_per_simd", occupancy.waves_per_simd()},
            {"limiters", limiter_names(occupancy)},
            {"next_step", next},
            {"uncertain", prediction.doubts}};
  if (!occupancy.launchable()) {
    json["reason"] = prediction.why_unlaunchable;
  }
  return json;
}

std::string next_step_text(const Prediction &prediction) {
  if (!prediction.next) {
    return {};
  }
  std::vector<std::string> parts;
  for (const Axis *axis : pressure_axes) {
    if (const int shed = prediction.kernel.*axis->amount - prediction.next->kernel.*axis->amount;
        shed > 0) {
      parts.push_back(counted(shed, axis->amd.unit));
    }
  }
  const std::string waves = decimal(prediction.next->occupancy.waves_per_simd());
  return text("{} from {} wave{}", joined(parts, " and "), waves, waves == "1" ? "" : "s");
}

std::string prediction_text(const Prediction &prediction) {
  const Occupancy &occupancy = prediction.occupancy;
  const std::string_view unit = name_of(prediction.unit);
  std::string result =
      occupancy.launchable()
          ? text("{} per {}: {}, {} per SIMD, {:.0f}% of the slots. Limited by {}.\n",
                 counted(occupancy.blocks_per_cu, "block"), unit,
                 counted(occupancy.waves_per_cu(), "wave"), decimal(occupancy.waves_per_simd()),
                 100 * prediction.share_of_slots(), joined(limiter_names(occupancy), " and "))
          : text("it cannot launch: {}.\n", prediction.why_unlaunchable);
  if (occupancy.blocks_per_cu_min != occupancy.blocks_per_cu) {
    result += text("Blocks of {} waves load the SIMDs unevenly, so a {} may hold as few as {}.\n",
                   occupancy.waves_per_block, unit, occupancy.blocks_per_cu_min);
  }
  result += text("\n{}\n", bounds_text(prediction));
  result += prediction.next ? text("Next step: {} per SIMD ({}).\n", next_step_text(prediction),
                                   counted(prediction.next->occupancy.blocks_per_cu, "block"))
                            : "Next step: none at this block size.\n";
  for (const std::string &doubt : prediction.doubts) {
    result += text("Uncertain: {}.\n", doubt);
  }
  return result;
}

} // namespace residency
