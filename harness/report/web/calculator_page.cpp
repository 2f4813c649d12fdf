#include "report/web/calculator_page.hpp"

#include "analysis/step_tables.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "report/web/assets.hpp"
#include "report/web/document.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <map>

namespace residency::report {
namespace {

constexpr std::array modes{Mode{}, Mode{64}, Mode{0, true}, Mode{64, true}};

Json rows_of(const analysis::Steps &steps) {
  Json rows;
  for (const analysis::StepRow &row : steps) {
    rows.push_back({row.most, row.blocks, row.blocks_min});
  }
  return rows;
}

Json tables_of(const Architecture &architecture) {
  const analysis::StepTables steps = analysis::step_tables_of(architecture);
  Json tables{{"unit", name_of(architecture.unit)},
              {"simds", architecture.simds_per_cu},
              {"slots", architecture.simds_per_cu * architecture.waves_per_simd},
              {"most",
               {{"block", architecture.threads_per_block},
                {"vgprs", architecture.vgprs_per_wave},
                {"sgprs", architecture.sgprs_per_wave},
                {"lds", steps.lds.back().most}}},
              {"doubts", Json::array()},
              {"lds", rows_of(steps.lds)}};
  for (const Doubt &doubt : architecture.doubts) {
    tables["doubts"].push_back(doubt.note);
  }
  for (const analysis::StepTables::BlockSize &size : steps.sizes) {
    tables["sizes"].push_back({{"block", size.most_threads},
                               {"waves", size.waves},
                               {"slots", size.blocks_by_slots},
                               {"barriers", size.blocks_by_barriers},
                               {"vgprs", rows_of(size.vgprs)},
                               {"sgprs", rows_of(size.sgprs)}});
  }

  return tables;
}

} // namespace

std::string calculator_page(PageWriter writer, const std::optional<Chip> &chip,
                            const Kernel &kernel) {
  std::vector<Chip> chips;
  for (const auto &names : {target_names(), device_names()}) {
    std::ranges::transform(names, std::back_inserter(chips), chip_named);
  }
  if (chip) {
    std::erase_if(chips, [&](const Chip &known) { return known.name == chip->name; });
    chips.insert(chips.begin(), *chip);
  }
  const Architecture start =
      in_mode((chip ? *chip : chip_named("gfx942")).architecture, kernel.mode);
  const int start_mode =
      !start.has_modes ? 0 : (start.wave_size == 64 ? 1 : 0) + (kernel.mode.cu_mode ? 2 : 0);
  Json model{{"start",
              {{"target", chip ? chip->name : start.target},
               {"mode", start_mode},
               {"block", kernel.block != 0 ? kernel.block : 256},
               {"vgprs", kernel.vgprs != 0 ? kernel.vgprs : 32},
               {"sgprs", kernel.sgprs != 0 ? kernel.sgprs : 32},
               {"lds", kernel.lds_bytes}}}};

  // Most targets share their constants with others, and so their tables.
  std::vector<Architecture> tabled;
  for (const Chip &each : chips) {
    const Architecture &base = each.architecture;
    Json target{
        {"name", each.name},
        {"label", each.name == base.target ? each.name : text("{} ({})", each.name, base.target)}};
    for (const Mode mode : std::span{modes}.first(base.has_modes ? modes.size() : 1)) {
      Architecture architecture = in_mode(base, mode);
      architecture.target.clear();
      const std::size_t index = std::ranges::find(tabled, architecture) - tabled.begin();
      if (index == tabled.size()) {
        tabled.push_back(architecture);
        model["tables"].push_back(tables_of(architecture));
      }
      target["modes"].push_back(
          {text("wave{}, {}", architecture.wave_size, name_of(architecture.unit)), index});
    }
    model["targets"].push_back(std::move(target));
  }
  // A name from a file must not be able to end the script element.
  const std::string data = joined(split(compact_json(model), '<'), "\\u003c");
  return html_page(
      writer, "Occupancy calculator",
      text("{}<script id=\"model\" type=\"application/json\">{}</script>\n<script>\n{}</script>\n",
           asset("calculator.html"), data, asset("calculator.js")));
}

} // namespace residency::report
