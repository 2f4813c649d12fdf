#include "report/text/predict_output.hpp"

#include "hardware/axes.hpp"
#include "report/text/beside_output.hpp"
#include "report/text/prediction_output.hpp"
#include "report/text/table.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::report {
namespace {

std::string launch_bounds_of(const analysis::Budget &budget) {
  return text("__launch_bounds__({}, {})", budget.kernel.block, budget.launch_bound);
}

std::string per_simd(Vendor vendor) {
  const Vocabulary words = vocabulary_of(vendor);
  return text("{}s per {}", words.wave, words.simd);
}

std::string block_sizes_text(const analysis::BlockSizes &sizes, Vendor vendor) {
  Table table{{"block", "blocks", per_simd(vendor), "<limiter", "<"}};
  std::vector<double> waves;
  for (const auto &[block, occupancy, is_best] : sizes.rows) {
    waves.push_back(occupancy.waves_per_simd());
    table.add({std::to_string(block),
               span_text(occupancy.blocks_per_cu_min, occupancy.blocks_per_cu),
               decimal(waves.back()), joined(limiter_names(occupancy, vendor), "+"),
               is_best ? "best" : ""});
  }
  return text("{}\nThese give {} to {} {}. Recommended: {}.\n\n", table.plain("  "),
              decimal(std::ranges::min(waves)), decimal(std::ranges::max(waves)), per_simd(vendor),
              sizes.best.empty() ? "none" : joined(sizes.best));
}

std::string budget_text(const analysis::Budget &budget, Vendor vendor) {
  std::vector<std::string> amounts;
  for (const Axis *axis : pressure_axes) {
    if (const int amount = budget.kernel.*axis->amount; amount > 0) {
      amounts.push_back(text("{} {}", amount, axis->words(vendor).label));
    }
  }
  const char *advice =
      vendor == Vendor::nvidia
          ? "Its second argument is blocks per SM."
          : "On AMD its second argument is waves per SIMD, not blocks.\nThat holds the "
            "compiler to the VGPRs only, so check the rest with `residency inspect`.";
  return text("The budget for {}: {}.\nWrite {}. {}\n\n", counted(budget.blocks_per_cu, "block"),
              joined(amounts), launch_bounds_of(budget), advice);
}

std::string device_text(const analysis::PredictQuestion &question,
                        const analysis::DeviceTotal &total, long long waves_per_block) {
  const Chip &chip = question.chip;
  const DeviceOccupancy &whole = total.on_these_streams;
  const std::string lines =
      text("Whole device, on {}: {} blocks, {} {}s.\n", counted(question.streams, "stream"),
           span_text(whole.blocks_min, whole.blocks),
           span_text(whole.blocks_min * waves_per_block, whole.blocks * waves_per_block),
           vocabulary_of(chip.architecture.vendor).wave);
  return lines + device_remarks(chip, total, waves_per_block);
}

std::string ladder_text(const std::vector<analysis::Prediction::Step> &ladder, Vendor vendor) {
  std::vector<std::string> headings{"blocks", per_simd(vendor)};
  for (const Axis *axis : pressure_axes) {
    headings.push_back(text("most {}s", axis->words(vendor).unit));
  }
  Table table{headings};
  for (const auto &[budget, occupancy] : ladder) {
    std::vector<std::string> row{std::to_string(occupancy.blocks_per_cu),
                                 decimal(occupancy.waves_per_simd())};
    for (const Axis *axis : pressure_axes) {
      row.push_back(unless_zero(budget.*axis->amount));
    }
    table.add(std::move(row));
  }
  return ladder.empty() ? ""
                        : text("\nLimits for blocks of {} threads:\n{}",
                               ladder.front().kernel.block, table.plain("  "));
}

void add_block_sizes(const analysis::BlockSizes &sizes, Json &json) {
  for (const auto &[block, occupancy, is_best] : sizes.rows) {
    json["block_sizes"].push_back({{"block", block},
                                   {"blocks_per_cu", occupancy.blocks_per_cu},
                                   {"blocks_per_cu_min", occupancy.blocks_per_cu_min},
                                   {"waves_per_simd", occupancy.waves_per_simd()}});
  }
  json["recommended_blocks"] = sizes.best;
}

Json device_json(const analysis::PredictQuestion &question, const analysis::DeviceTotal &total,
                 int waves_per_block) {
  const DeviceOccupancy &whole = total.on_these_streams;
  return {{"name", question.chip.name},
          {"cus", whole.cus},
          {"streams", question.streams},
          {"blocks", whole.blocks},
          {"blocks_min", whole.blocks_min},
          {"waves", whole.blocks * waves_per_block},
          {"queue_limited", total.queue_limit_is_unknown ? Json() : Json(whole.queue_limited)},
          {"stalled", question.chip.dealing.full_engine_stalls ? Json(whole.stalled) : Json()}};
}

Json ladder_json(const std::vector<analysis::Prediction::Step> &ladder) {
  Json rungs = Json::array();
  for (const auto &[budget, occupancy] : ladder) {
    Json rung{{"block", budget.block},
              {"blocks_per_cu", occupancy.blocks_per_cu},
              {"waves_per_simd", occupancy.waves_per_simd()}};
    rung.update(pressure_json(budget));
    rungs.push_back(std::move(rung));
  }
  return rungs;
}

} // namespace

std::string device_remarks(const Chip &chip, const analysis::DeviceTotal &total,
                           long long waves_per_block) {
  const DeviceOccupancy &whole = total.on_these_streams;
  std::string lines;
  if (whole.queue_limited) {
    lines += text("A queue runs at most {} waves per engine. {} streams reach {} waves.\n",
                  total.waves_per_engine_per_queue.value_or(0), chip.hardware_queues,
                  total.on_every_queue.blocks * waves_per_block);
  } else if (total.queue_limit_is_unknown) {
    lines += "Its number of engines is not known, so that leaves out the queue limit.\n";
  }
  if (whole.stalled) {
    lines += "A full engine stalls its die, which leaves the other engines short.\n";
  }
  return lines;
}

std::string heading_text(const analysis::PredictQuestion &question, const Architecture &limits) {
  const Vocabulary words = vocabulary_of(limits.vendor);
  const std::string &name = question.chip.name;
  const std::string target = name == limits.target ? "" : text(" ({})", limits.target);
  const std::string by = question.calculator == &calculators::the_model()
                             ? ""
                             : text(", by our version of {}", question.calculator->name);
  const std::string slot =
      limits.vendor == Vendor::nvidia ? "warp" : text("wave{}", limits.wave_size);
  const std::string lds =
      limits.lds_per_cu ? text(", and {} bytes of {}", *limits.lds_per_cu, words.lds) : "";
  return text("{}{}{}: each {} has {} {}s of {} {} slots{}.\n\n", name, target, by,
              name_of(limits.unit), limits.simds_per_cu, words.simd, limits.waves_per_simd, slot,
              lds);
}

std::string predict_text(const analysis::PredictQuestion &question,
                         const analysis::PredictAnswer &answer) {
  const Vendor vendor = answer.limits.vendor;
  const analysis::Prediction &prediction = answer.prediction;
  std::string lines = heading_text(question, answer.limits);
  if (answer.block_sizes) {
    lines += block_sizes_text(*answer.block_sizes, vendor);
  }
  if (answer.budget) {
    lines += budget_text(*answer.budget, vendor);
  }
  lines +=
      text("With {} threads per block, {}", prediction.kernel.block, prediction_text(prediction));
  const Kernel &kernel = prediction.kernel;
  if (kernel.lds_bytes > 0 && kernel.carveout_percent == no_carveout &&
      !answer.limits.smaller_carveouts.empty()) {
    lines += "This assumes the largest carve-out. Give another with --carveout.\n";
  }
  if (answer.compiler_waves_per_simd) {
    lines += text("The compiler prints an occupancy of {}.\n", *answer.compiler_waves_per_simd);
  }
  if (answer.device) {
    lines += device_text(question, *answer.device, prediction.occupancy.waves_per_block);
  }
  if (answer.ladder) {
    lines += ladder_text(*answer.ladder, vendor);
  }
  if (answer.beside) {
    lines += beside_text(*answer.beside);
  }
  return lines;
}

Json predict_json(const analysis::PredictQuestion &question,
                  const analysis::PredictAnswer &answer) {
  const Occupancy &occupancy = answer.prediction.occupancy;
  Json json = prediction_json(answer.prediction);
  json["calculator"] = question.calculator->name;
  json["allocated"] = {{"vgprs", occupancy.allocation.vgprs},
                       {"sgprs", occupancy.allocation.sgprs},
                       {"lds", occupancy.allocation.lds_bytes}};
  for (const Resource resource : all_resources) {
    json["bounds"][std::string{name_of(resource)}] = or_null(occupancy.bound(resource));
  }
  if (answer.compiler_waves_per_simd) {
    json["compiler_waves_per_simd"] = *answer.compiler_waves_per_simd;
  }
  if (answer.block_sizes) {
    add_block_sizes(*answer.block_sizes, json);
  }
  if (answer.budget) {
    json["budget"] = pressure_json(answer.budget->kernel);
    json["launch_bounds"] = launch_bounds_of(*answer.budget);
  }
  if (answer.device) {
    json["device"] = device_json(question, *answer.device, occupancy.waves_per_block);
  }
  if (answer.ladder) {
    json["limits"] = ladder_json(*answer.ladder);
  }
  if (answer.beside) {
    json["beside"] = beside_json(*answer.beside);
  }
  return json;
}

} // namespace residency::report
