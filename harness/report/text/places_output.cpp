#include "report/text/places_output.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/order_output.hpp"
#include "result/chip_as_seen.hpp"

#include "util/escape.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

/// "8", or "1+6" with two kernels, for each CU of the topology. Empty if that is not known.
std::vector<std::string> blocks_on_each_cu(const Point &point, std::size_t cus) {
  const auto spelled_out = [&](const Distribution &per_cu, const std::vector<int> &by_cu) {
    return per_cu.bins.size() == 1 ? std::vector<int>(cus, per_cu.max()) : by_cu;
  };
  const Locations &locations = *point.locations();
  const BesideCount *beside = point.beside();
  const std::vector<int> first = spelled_out(locations.blocks_per_cu, locations.blocks_by_cu);
  const std::vector<int> second =
      beside != nullptr ? spelled_out(beside->blocks_per_cu(), beside->blocks_by_cu) : first;
  std::vector<std::string> cells;
  for (std::size_t cu = 0; cu < cus && first.size() == cus && second.size() == cus; ++cu) {
    cells.push_back(beside != nullptr ? text("{:2}+{:<2}", first[cu], second[cu])
                                      : text("{:2}", first[cu]));
  }
  return cells;
}

std::string map_text(const Point &point, const DeviceIdentity &device) {
  const Mode mode = point.request.kernel.mode;
  const std::size_t halves = cus_in(device, mode) / device.cus;
  const std::vector<std::string> cells = blocks_on_each_cu(point, halves * cus_in_topology(device));
  if (cells.empty()) {
    return {};
  }
  const bool has_dies = die_sizes(device).size() > 1;
  Table table{{"die", "engine", text("<blocks on each {}", name_of(unit_in(device, mode)))}};
  std::size_t index = 0;
  for (const Engine &engine : device.topology) {
    const std::size_t cus_per_row = point.request.beside ? 12 : 24;
    const std::size_t end = index + (halves * engine.cus.size());
    while (index < end) {
      std::string row;
      for (const std::size_t row_end = std::min(end, index + cus_per_row); index < row_end;
           ++index) {
        row += cells[index] + ' ';
      }
      table.add({has_dies ? std::to_string(engine.die) : "", std::to_string(engine.engine), row});
    }
  }
  return table.plain("  ");
}

std::string first_arrivals_text(const CensusCount &census, Vendor vendor) {
  constexpr std::size_t shown = 8;
  const Vocabulary words = vocabulary_of(vendor);
  Table table{{"arrival", "stream", "block", std::string{words.wave}, "die", "engine", "cu",
               lower_case(words.simd), "slot"}};
  for (std::size_t ticket = 0; ticket < std::min(shown, census.places.size()); ++ticket) {
    const RawWave &wave = census.records[ticket];
    const Place &at = census.places[ticket];
    std::vector<std::string> row;
    for (const std::size_t number :
         std::initializer_list<std::size_t>{ticket, wave.stream, wave.block, wave.wave_in_block,
                                            at.die, at.engine, at.cu, at.simd, at.slot}) {
      row.push_back(std::to_string(number));
    }
    table.add(std::move(row));
  }
  if (table.empty()) {
    return {};
  }
  return text("\n{}{}", table.plain("  "),
              census.places.size() > shown ? "  ... --csv lists them all.\n" : "");
}

} // namespace

void write_waves_csv(std::span<const Result *const> results, const Sink &sink) {
  sink("device,point,arrival,stream,block,wave,die,engine,cu,simd,slot\n");
  for (const Result *result : results) {
    const std::string device = csv_cell(result->device.name);
    for (std::size_t point = 0; point < result->points.size(); ++point) {
      const CensusCount *census = result->points[point].census();
      std::string rows;
      for (std::size_t ticket = 0; census != nullptr && ticket < census->records.size(); ++ticket) {
        const RawWave &wave = census->records[ticket];
        rows += text("{},{},{},{},{},{},", device, point, ticket, wave.stream, wave.block,
                     wave.wave_in_block);
        if (census->places.empty()) {
          rows += ",,,,\n";
        } else {
          const Place &at = census->places[ticket];
          rows += text("{},{},{},{},{}\n", at.die, at.engine, at.cu, at.simd, at.slot);
        }
      }
      sink(rows);
    }
  }
}

std::string places_text(const Result &result) {
  constexpr int most_points = 4;
  const DeviceIdentity &device = result.device;
  std::string lines;
  int points = 0;
  for (const Point &point : result.points) {
    const CensusCount *census = point.census();
    if (census == nullptr || census->places.empty() || ++points > most_points) {
      continue;
    }
    const std::optional<int> grid = fixed_grid(result.settings, point.request);
    lines += text("\n{}{}:\n{}{}", request_text(point.request, device.vendor),
                  grid ? text(", a grid of {}", counted(*grid, "block")) : "",
                  point.locations() != nullptr ? map_text(point, device) : "",
                  first_arrivals_text(*census, device.vendor));
  }
  if (points > most_points) {
    lines += text("\n--csv has the places of {} more.\n", counted(points - most_points, "point"));
  }
  if (const auto order = analysis::dispatch_order_of(result)) {
    lines += '\n' + order_table(*order, device.unit).plain();
  }
  return lines;
}

} // namespace residency::report
