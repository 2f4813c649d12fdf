#include "report/calculator_page.hpp"

#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "model/occupancy.hpp"
#include "report/assets.hpp"
#include "report/document.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <map>

namespace residency {
namespace {

constexpr std::array modes{Mode{}, Mode{64}, Mode{0, true}, Mode{64, true}};

/// Rows of [largest amount, bound, low end of the placement range], found by bisection.
Json steps_of(const Architecture &architecture, Kernel kernel, int Kernel::*amount, int most,
              Resource resource) {
  const auto row_at = [&](int value) {
    kernel.*amount = value;
    const Occupancy occupancy = fit(architecture, kernel);
    // Any bound above that of the slots is the same to the page.
    return std::pair{std::min(occupancy.bound(resource), occupancy.bound(Resource::waves) + 1),
                     occupancy.blocks_per_cu_min};
  };
  Json steps;
  for (int last = -1; last < most;) {
    const auto row = row_at(++last);
    for (int beyond = most + 1; beyond - last > 1;) {
      const int middle = last + ((beyond - last) / 2);
      (row_at(middle) == row ? last : beyond) = middle;
    }
    steps.push_back({last, row.first, row.second});
  }
  return steps;
}

Json tables_of(const Architecture &architecture) {
  const int most_lds =
      architecture.lds_per_block != 0 ? architecture.lds_per_block : architecture.lds_per_cu;
  Json tables{
      {"unit", name_of(architecture.unit)},
      {"simds", architecture.simds_per_cu},
      {"slots", architecture.simds_per_cu * architecture.waves_per_simd},
      {"most",
       {{"block", architecture.threads_per_block},
        {"vgprs", architecture.vgprs_per_wave},
        {"sgprs", architecture.sgprs_per_wave},
        {"lds", most_lds}}},
      {"doubts", Json::array()},
      {"lds", steps_of(architecture, {.block = 1}, &Kernel::lds_bytes, most_lds, Resource::lds)}};
  for (const Doubt &doubt : architecture.doubts) {
    tables["doubts"].push_back(doubt.note);
  }
  for (int first = 1; first <= architecture.threads_per_block; first += architecture.wave_size) {
    const Kernel kernel{
        .block = std::min(first + architecture.wave_size - 1, architecture.threads_per_block)};
    const Occupancy occupancy = fit(architecture, kernel);
    tables["sizes"].push_back({{"block", kernel.block},
                               {"waves", occupancy.waves_per_block},
                               {"slots", occupancy.bound(Resource::waves)},
                               {"barriers", std::min(occupancy.bound(Resource::barriers),
                                                     occupancy.bound(Resource::waves) + 1)},
                               {"vgprs", steps_of(architecture, kernel, &Kernel::vgprs,
                                                  architecture.vgprs_per_wave, Resource::vgprs)},
                               {"sgprs", steps_of(architecture, kernel, &Kernel::sgprs,
                                                  architecture.sgprs_per_wave, Resource::sgprs)}});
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

} // namespace residency
