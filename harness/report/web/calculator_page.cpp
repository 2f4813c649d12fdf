#include "report/web/calculator_page.hpp"

#include "hardware/axes.hpp"
#include "hardware/catalogue.hpp"
#include "model/occupancy.hpp"
#include "report/web/assets.hpp"
#include "report/web/calculator_data.hpp"
#include "util/text.hpp"

#include <cstring>

namespace residency::report {
namespace {

/// Targets by generation, and devices by name, with numbers in their order.
bool is_listed_before(const Chip &one, const Chip &other) {
  const auto rank_of = [](const Chip &chip) {
    const Isa isa = chip.cus == 0 ? Isa::parse(chip.architecture.target.c_str()) : Isa{};
    return std::tuple{chip.architecture.vendor, chip.cus == 0, isa.major, isa.minor, isa.stepping};
  };
  if (rank_of(one) != rank_of(other)) {
    return rank_of(one) < rank_of(other);
  }
  return strverscmp(one.name.c_str(), other.name.c_str()) < 0;
}

std::vector<Chip> chips_with(const Chip &first) {
  std::vector<Chip> chips{first};
  for (const auto &names : {target_names(), device_names()}) {
    for (const std::string &name : names) {
      if (name != first.name) {
        chips.push_back(chip_named(name));
      }
    }
  }
  std::ranges::sort(chips, is_listed_before);
  return chips;
}

/// The text of each field.
Json inputs_of(const Chip &chip, const CalculatorStart &start) {
  constexpr int usual_block = 256;
  Request request = start.request;
  request.kernel.block = request.kernel.block != 0 ? request.kernel.block : usual_block;
  require_possible(chip.architecture, request.kernel);
  Json inputs{{"target", chip.name}, {"mode", mode_name(chip.architecture, request.kernel.mode)}};
  for (const Axis &axis : all_axes) {
    if (axis.kind != AxisKind::mode && axis.is_set_in(request)) {
      inputs[std::string{axis.key}] = std::to_string(axis.of(request));
    }
  }
  if (start.block_range) {
    inputs["block"] = text("{}:{}", start.block_range->first, start.block_range->second);
  }
  return inputs;
}

} // namespace

std::string calculator_page(PageWriter writer, const CalculatorStart &start,
                            const std::vector<Link> &navigation) {
  const Chip chip = start.chip ? *start.chip : chip_named("mi300x");
  Json model = calculator_data(chips_with(chip));
  model["start"] = inputs_of(chip, start);
  model["mostStreams"] = max_streams;
  const std::string scripts =
      script_elements("model", compact_json(model),
                      {"step_tables.js", "answers.js", "step_plot.js", "calculator.js"});
  return html_page(writer, "Occupancy calculator",
                   text("{}{}{}", navigation_html(navigation), asset("calculator.html"), scripts));
}

} // namespace residency::report
