#include "report/text/descriptions.hpp"
#include "report/web/plots.hpp"
#include "result/chip_as_seen.hpp"
#include "util/text.hpp"

#include <utility>

namespace residency::report {
namespace {

constexpr int cell_size = 24;
constexpr int label_width = 88;
constexpr int cells_per_row = 13;

/// A device whose CUs differ shows most, and then one that is full.
const Point *point_to_map(const Result &result, std::size_t cus) {
  const Point *chosen = nullptr;
  int best_rank = 0;
  for (const Point &point : result.points) {
    const Locations *locations = point.locations();
    if (!point.is_sound() || locations == nullptr || point.request.kernel.mode.cu_mode ||
        point.request.beside) {
      continue;
    }
    const bool is_uneven = locations->blocks_by_cu.size() == cus;
    const bool is_known = is_uneven || locations->blocks_per_cu.bins.size() == 1;
    const int rank = 1 + (is_uneven ? 1 : 0) + (point.saturated() ? 2 : 0);
    if (is_known && rank > best_rank) {
      chosen = &point;
      best_rank = rank;
    }
  }
  return chosen;
}

} // namespace

std::optional<Figure> chip_map(const analysis::JudgedResult &subject, std::string name) {
  const DeviceIdentity &device = subject.result->device;
  const std::size_t cus = cus_in_topology(device);
  const Point *point = point_to_map(*subject.result, cus);
  if (cus == 0 || point == nullptr || point->locations() == nullptr) {
    return std::nullopt;
  }
  const Locations &locations = *point->locations();
  const std::string_view unit = name_of(device.unit);
  const bool has_dies = device.topology.front().die != device.topology.back().die;
  std::string caption =
      text("{}: {}", label_of(*subject.result), request_text(point->request, device.vendor));
  if (const std::optional<int> grid = fixed_grid(subject.result->settings, point->request)) {
    caption += text(", a grid of {}", counted(*grid, "block"));
  }
  Figure figure = begin_figure(std::move(name), text("Blocks on each {}", unit), {caption});
  std::size_t index = 0;
  int last_die = device.topology.front().die;
  for (const Engine &engine : device.topology) {
    figure.height += std::exchange(last_die, engine.die) != engine.die ? 8 : 0;
    const std::string label =
        has_dies ? text("die {} SE {}", engine.die, engine.engine) : text("SE {}", engine.engine);
    figure.add_text(8, figure.height + 16, device.topology.size() == 1 ? text("{}s", unit) : label,
                    "faint");
    for (int place = 0; std::cmp_less(place, engine.cus.size()); ++place, ++index) {
      figure.height += place > 0 && place % cells_per_row == 0 ? cell_size : 0;
      const int blocks = locations.blocks_by_cu.size() == cus ? locations.blocks_by_cu[index]
                                                              : locations.blocks_per_cu.max();
      const int x = label_width + (place % cells_per_row * cell_size);
      figure.shapes +=
          text("<rect class=\"cell {0}\" x=\"{1}\" y=\"{2}\" width=\"{3}\" height=\"{3}\" rx=\"3\" "
               "opacity=\"0.35\"><title>{4} {5}</title></rect>\n",
               blocks == locations.blocks_per_cu.max() ? "c0" : "c1", x, figure.height,
               cell_size - 2, unit, engine.cus[place]);
      figure.add_text(x + ((cell_size - 2) / 2.0), figure.height + 16, std::to_string(blocks), "",
                      "middle");
    }
    figure.height += cell_size;
  }
  figure.height += 6;
  return figure;
}

} // namespace residency::report
