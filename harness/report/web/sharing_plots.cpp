#include "report/text/descriptions.hpp"
#include "report/web/plots.hpp"
#include "report/web/series.hpp"
#include "util/text.hpp"

#include <cmath>
#include <map>

namespace residency::report {
namespace {

/// An axis of one of two kernels.
struct Along {
  const Axis *axis;
  bool is_of_second;

  [[nodiscard]] int of(const Request &pair) const {
    return axis->of(is_of_second ? pair.second() : pair);
  }

  [[nodiscard]] Request with(Request pair, int value) const {
    Kernel &kernel = is_of_second && pair.beside ? pair.beside->kernel : pair.kernel;
    kernel.*axis->amount = value;
    return pair;
  }
};

using Slice = std::map<int, analysis::Evidence>;

/// The most points that differ along this axis alone.
Slice longest_slice(const Along &along, const analysis::JudgedResult &subject) {
  std::map<Request, Slice> slices;
  for (const Point &point : subject.result->points) {
    const auto trial = point.request.beside ? subject.judge.trial_of(point) : std::nullopt;
    if (trial && along.of(point.request) >= 0) {
      slices[along.with(point.request, along.axis->unset)].emplace(along.of(point.request),
                                                                   trial->seen);
    }
  }
  const auto longest =
      std::ranges::max_element(slices, {}, [](const auto &entry) { return entry.second.size(); });
  return longest == slices.end() ? Slice{} : longest->second;
}

Figure plot_of(const Slice &slice, const Along &along, const analysis::JudgedResult &subject,
               const std::string &name) {
  const DeviceIdentity &device = subject.result->device;
  const Request &pair = slice.begin()->second.request;
  const char *whose = along.is_of_second ? "second" : "first";
  Plot plot{.name = text("{}-{}-{}", name, whose, along.axis->key),
            .title =
                text("A second kernel's blocks per {}", name_of(unit_in(device, pair.kernel.mode))),
            .captions = {text("{}: {}", label_of(*subject.result),
                              request_text(along.with(pair, along.axis->unset), device.vendor))},
            .x_label = text("the {} kernel's {}", whose, along.axis->words(device.vendor).label)};
  if (const std::optional<int> grid = fixed_grid(subject.result->settings, pair)) {
    plot.captions.push_back(text("The first has a grid of {}.", counted(*grid, "block")));
  }
  const bool is_simulated = subject.result->origin == Origin::simulated;
  Series measured{.label = is_simulated ? "simulated" : "measured", .dot_size = 5.5};
  for (const auto &[value, seen] : slice) {
    measured.vertices.push_back(
        {static_cast<double>(value), 1.0 * seen.waves / seen.waves_per_block / seen.cus});
  }
  thin_out(measured);
  plot.series.push_back(std::move(measured));
  const auto model_at = [&](int value) -> double {
    const std::optional<Occupancy> model = subject.judge.model_of(along.with(pair, value));
    return model ? static_cast<double>(model->blocks_per_cu) : NAN;
  };
  plot.series.push_back(staircase({"model", Series::Kind::steps}, *along.axis, slice.begin()->first,
                                  slice.rbegin()->first, model_at));
  return draw(plot);
}

} // namespace

std::vector<Figure> sharing_plots(const analysis::JudgedResult &subject, const std::string &name) {
  std::vector<Figure> figures;
  for (const bool is_of_second : {true, false}) {
    for (const Axis *axis : kernel_axes) {
      const Along along{axis, is_of_second};
      if (const Slice slice = longest_slice(along, subject); slice.size() > 1) {
        figures.push_back(plot_of(slice, along, subject, name));
      }
    }
  }
  return figures;
}

} // namespace residency::report
