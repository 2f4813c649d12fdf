#include "report/text/beside_output.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/prediction_output.hpp"
#include "report/text/table.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

/// Only the rows at which the second kernel's blocks are about to fall.
std::string trade_text(const std::vector<int> &by_first_blocks) {
  Table table{{"first's blocks", "second's blocks"}};
  int from = 0;
  for (int blocks = 0; blocks < std::ssize(by_first_blocks); ++blocks) {
    const bool is_last = blocks + 1 == std::ssize(by_first_blocks);
    if (is_last || by_first_blocks[blocks + 1] != by_first_blocks[blocks]) {
      table.add({span_text(from, blocks), std::to_string(by_first_blocks[blocks])});
      from = blocks + 1;
    }
  }
  return table.plain("  ");
}

Json next_step_json(const analysis::BesideAnswer &answer) {
  if (!answer.leaner_first && !answer.fewer_first_blocks) {
    return {};
  }
  Json shed;
  for (const Axis *axis : pressure_axes) {
    if (const int amount = answer.to_shed(*axis); amount > 0) {
      shed[std::string{axis->key}] = amount;
    }
  }
  return {{"blocks_per_cu", answer.second.occupancy.blocks_per_cu + 1},
          {"shed", shed},
          {"first_blocks_per_cu", or_null(answer.fewer_first_blocks)}};
}

} // namespace

std::string next_step_text(const analysis::BesideAnswer &answer) {
  const analysis::Prediction &second = answer.second;
  std::vector<std::string> amounts;
  for (const Axis *axis : pressure_axes) {
    if (const int amount = answer.to_shed(*axis); amount > 0) {
      amounts.push_back(counted(amount, axis->words(second.vendor).unit));
    }
  }
  std::vector<std::string> ways;
  if (!amounts.empty()) {
    ways.push_back(text("cut {} from the first and keep it at {}", joined(amounts, " and "),
                        counted(answer.first.blocks, "block")));
  }
  if (answer.fewer_first_blocks.value_or(0) > 0) {
    ways.push_back(text("hold the first to {} per {}",
                        counted(answer.fewer_first_blocks.value_or(0), "block"),
                        name_of(second.unit)));
  } else if (answer.fewer_first_blocks) {
    ways.push_back(text("leave some {}s free of the first", name_of(second.unit)));
  }
  return joined(ways, ", or ");
}

std::string beside_text(const analysis::BesideAnswer &answer) {
  const analysis::Prediction &second = answer.second;
  const Occupancy &occupancy = second.occupancy;
  const std::string kernel =
      kernel_as_typed({second.kernel, answer.first.departed_waves}, second.vendor);
  if (!occupancy.launchable()) {
    return text("\nThe second kernel ({}) cannot launch: {}.\n", kernel, second.why_unlaunchable);
  }
  const int blocks = occupancy.blocks_per_cu;
  std::string lines =
      text("\nThe second kernel is {}.\nBeside {} of the first, it gets {} {}. Limited by {}.\n",
           kernel, counted(answer.first.blocks, "block"),
           blocks == 0 ? "no room on a" : counted(blocks, "block") + " per", name_of(second.unit),
           joined(limiter_names(occupancy, second.vendor), " and "));
  if (occupancy.blocks_per_cu_min != blocks) {
    lines += text("The SIMDs may be loaded unevenly, so it may get as few as {}.\n",
                  occupancy.blocks_per_cu_min);
  }
  lines += text("\n{}\n", trade_text(answer.blocks_by_first_blocks));
  if (const std::string step = next_step_text(answer); !step.empty()) {
    lines += wrapped(text("To let {} in, {}.", blocks == 0 ? "one block" : "one more", step));
  }
  for (const std::string &doubt : second.doubts) {
    lines += wrapped(text("Uncertain: {}.", doubt));
  }
  return lines;
}

Json beside_json(const analysis::BesideAnswer &answer) {
  Json json = prediction_json(answer.second);
  json[std::string{departed_key}] = answer.first.departed_waves;
  json["first_blocks_per_cu"] = answer.first.blocks;
  json["next_step"] = next_step_json(answer);
  json["blocks_per_cu_by_first"] = answer.blocks_by_first_blocks;
  return json;
}

} // namespace residency::report
