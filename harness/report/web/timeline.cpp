#include "report/text/descriptions.hpp"
#include "report/text/trace_text.hpp"
#include "report/web/plots.hpp"
#include "util/text.hpp"

#include <cmath>

namespace residency::report {
namespace {

struct TimeAxis {
  std::size_t intervals = 0;
  double interval_in_units = 0;
  std::string label;
};

TimeAxis time_axis_of(const TracePeak &trace) {
  std::size_t intervals = 0;
  for (const TracedCu &cu : trace.cus) {
    intervals = std::max(intervals, cu.timeline.size());
  }
  constexpr auto units = std::to_array<std::string_view>(
      {"cycles", "thousands of cycles", "millions of cycles", "billions of cycles"});
  auto interval = static_cast<double>(trace.interval_cycles);
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && interval * static_cast<double>(intervals) >= 5000; ++unit) {
    interval /= 1000;
  }
  const bool starts_together = trace.engines_share_a_clock || trace.waves_by_engine().size() == 1;
  return {
      intervals, interval,
      text("{} since {} first wave", units.at(unit), starts_together ? "the" : "each engine's")};
}

int waves_at(const TracedCu &cu, std::size_t interval) {
  return interval < cu.timeline.size() ? cu.timeline[interval] : 0;
}

template <class Height> Series over_time(Series series, const TimeAxis &time, Height height_at) {
  series.vertices.push_back({0, height_at(0)});
  for (std::size_t interval = 0; interval < time.intervals; ++interval) {
    const double height = height_at(interval);
    if (interval > 0 && series.vertices.back().y == height) {
      series.vertices.pop_back();
    }
    series.vertices.push_back({static_cast<double>(interval + 1) * time.interval_in_units, height});
  }
  return series;
}

std::vector<Series> range_over_cus(const TracePeak &trace, const TimeAxis &time) {
  const auto extremes_at = [&](std::size_t interval) {
    const auto waves_of = [&](const TracedCu &cu) { return waves_at(cu, interval); };
    const auto [emptiest, fullest] = std::ranges::minmax_element(trace.cus, {}, waves_of);
    return std::pair<double, double>{waves_of(*emptiest), waves_of(*fullest)};
  };
  const auto mean_at = [&](std::size_t interval) {
    double waves = 0;
    for (const TracedCu &cu : trace.cus) {
      waves += waves_at(cu, interval);
    }
    return waves / static_cast<double>(trace.cus.size());
  };
  return {over_time({"mean", Series::Kind::steps, 0}, time, mean_at),
          over_time({"fullest", Series::Kind::steps, 2}, time,
                    [&](std::size_t interval) { return extremes_at(interval).second; }),
          over_time({"emptiest", Series::Kind::floor, 7}, time,
                    [&](std::size_t interval) { return extremes_at(interval).first; })};
}

/// One path for each shade, which keeps a trace of hundreds of CUs small.
void add_strips(Figure &figure, const TracePeak &trace, const TimeAxis &time, int full_waves) {
  constexpr int shades = 16;
  constexpr double most_height = 256;
  constexpr double engine_gap = 2;
  constexpr double label_height = 14;
  const double height = std::clamp(most_height / static_cast<double>(trace.cus.size()), 1.0, 8.0);
  const double width = 1.0 * (Figure::right - Figure::left) / static_cast<double>(time.intervals);
  const auto shade_at = [&](const TracedCu &cu, std::size_t interval) {
    return divide_up(std::min(waves_at(cu, interval), full_waves) * shades, full_waves);
  };

  std::array<std::string, shades + 1> paths;
  double y = figure.height;
  double next_label_y = y;
  const TracedCu *last = nullptr;
  for (const TracedCu &cu : trace.cus) {
    if (last == nullptr || last->die != cu.die || last->engine != cu.engine) {
      y += engine_gap;
      if (y >= next_label_y) {
        const std::string die =
            trace.cus.back().die != trace.cus.front().die ? text("{}.", cu.die) : "SE ";
        figure.add_text(Figure::left - 4, y + 10, text("{}{}", die, cu.engine), "faint", "end");
        next_label_y = y + label_height;
      }
    }
    for (std::size_t first = 0, end = 0; first < time.intervals; first = end) {
      while (end < time.intervals && shade_at(cu, end) == shade_at(cu, first)) {
        ++end;
      }
      paths.at(shade_at(cu, first)) +=
          text("M{:.1f} {:.1f}h{:.1f}", Figure::left + (width * static_cast<double>(first)),
               y + (height / 2), width * static_cast<double>(end - first));
    }
    y += height;
    last = &cu;
  }
  for (int shade = 1; shade <= shades; ++shade) {
    if (!paths.at(shade).empty()) {
      figure.shapes +=
          text("<path class=\"strip c0\" stroke-width=\"{:.1f}\" opacity=\"{:.2f}\" d=\"{}\"/>\n",
               height > 3 ? height - 1 : height, 0.1 + (0.9 * shade / shades), paths.at(shade));
    }
  }
  figure.height = static_cast<int>(std::ceil(y)) + 8;
}

} // namespace

std::optional<Figure> timeline(const analysis::JudgedResult &subject, const Point &point,
                               std::string name) {
  const TracePeak &trace = *point.trace();
  const TimeAxis time = time_axis_of(trace);
  if (time.intervals == 0 || trace.interval_cycles == 0) {
    return std::nullopt;
  }
  const DeviceIdentity &device = subject.result->device;
  const std::string_view unit = name_of(unit_in(device, point.request.kernel.mode));
  const std::string_view wave = vocabulary_of(device.vendor).wave;
  Plot plot{.name = std::move(name),
            .title = text("Resident {}s per {} against time", wave, unit),
            .captions = {text("{}{}{}", device.name, trace.kernel_name.empty() ? "" : ": ",
                              short_name_of(trace)),
                         request_text(point.request, device.vendor)},
            .x_label = time.label,
            .series = range_over_cus(trace, time),
            .x_is_decimal = true};
  for (const Mark mark : trace.totals.marks) {
    plot.captions.push_back(text("This trace is {}.", name_of(mark)));
  }
  if (!subject.result->credit.empty()) {
    plot.captions.push_back(credit_caption(*subject.result));
  }
  int full_waves = std::max(1, trace.waves_per_cu.max());
  if (const std::optional<Occupancy> model = subject.judge.model_of(point.request)) {
    const double ceiling = model->waves_per_cu();
    plot.series.insert(plot.series.begin(),
                       over_time({"model's ceiling", Series::Kind::ceiling, 1}, time,
                                 [&](std::size_t /*interval*/) { return ceiling; }));
    full_waves = std::max(full_waves, model->waves_per_cu());
  }

  Figure figure = draw(plot);
  figure.add_text(8, figure.height += 14,
                  text("Each {}, by engine. Full colour is {}.", unit, counted(full_waves, wave)),
                  "faint");
  figure.height += 6;
  add_strips(figure, trace, time, full_waves);
  const std::vector<std::string> sentences = trace_sentences(point, subject.judge);
  figure.note = joined(std::span{sentences}.subspan(1), " "); // The captions have the first.
  return figure;
}

} // namespace residency::report
