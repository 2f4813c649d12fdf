#include "report/web/plots.hpp"

#include "report/text/descriptions.hpp"
#include "report/web/series.hpp"
#include "report/web/slices.hpp"
#include "util/text.hpp"

#include <cmath>

namespace residency::report {
namespace {

/// Draws one slice. A height is the mean waves on a CU, times a scale.
class SlicePlotter {
public:
  SlicePlotter(const Axis &axis, const Slice &slice, double scale = 1)
      : m_axis(&axis), m_slice(&slice), m_judge(&slice.run().judge), m_scale(scale) {}

  void add_measured(Plot &plot, std::string label, int colour) const {
    Series measured{std::move(label), Series::Kind::dots, colour};
    for (const auto &[value, seen] : m_slice->by_value) {
      measured.vertices.push_back({static_cast<double>(value), height_of(seen.point->waves())});
    }
    thin_out(measured);
    // Later dots lie underneath, so they are larger, and show as rings where they coincide.
    constexpr int sizes = 4;
    const auto earlier = std::ranges::count(plot.series, Series::Kind::dots, &Series::kind);
    measured.dot_size = 5.5 + (2.5 * static_cast<int>(earlier % sizes));
    plot.series.push_back(std::move(measured));
  }

  void add_model(Plot &plot, std::string label, int colour) const {
    add_staircase(plot, {std::move(label), Series::Kind::steps, colour},
                  [&](const Request &request) {
                    const std::optional<Occupancy> model = m_judge->model_of(request);
                    return model ? predicted_height(request, model->blocks_per_cu) : NAN;
                  });
  }

  /// The placement floor, the runtime and the other calculators, each only where it leaves the
  /// model.
  void add_departures(Plot &plot) const {
    add_staircase(
        plot, {"placement floor", Series::Kind::floor, 0}, [&](const Request &request) -> double {
          const std::optional<Occupancy> model = m_judge->model_of(request);
          const double floor = model ? predicted_height(request, model->blocks_per_cu_min) : NAN;
          return model && floor < predicted_height(request, model->blocks_per_cu) ? floor : NAN;
        });
    add_wrong_runtime(plot);
    int colour = 2;
    for (const calculators::Calculator &calculator : calculators::all_calculators().subspan(1)) {
      add_staircase(plot, {std::string{calculator.name}, Series::Kind::departure, colour++},
                    [&](const Request &request) -> double {
                      const auto claim = m_judge->claim(calculator, request);
                      const auto model = m_judge->model_of(request);
                      const bool departs =
                          claim && model && claim->blocks_per_cu != model->blocks_per_cu;
                      return departs ? claimed_height(request, *claim) : NAN;
                    });
    }
  }

private:
  [[nodiscard]] double height_of(long long device_waves) const {
    return m_scale * static_cast<double>(device_waves) /
           cus_in(m_judge->device(), m_slice->fixed.kernel.mode);
  }

  /// An answer for one CU, as the mean that the device would show.
  [[nodiscard]] double predicted_height(const Request &request, double blocks_per_cu) const {
    return height_of(m_judge->device_waves(request, blocks_per_cu));
  }

  /// The answer as it was given. Under the queue limit, one that is far too high would look close.
  [[nodiscard]] double claimed_height(const Request &request, const analysis::Claim &claim) const {
    return m_scale * claim.blocks_per_cu * waves_per_block(m_judge->device(), request.kernel);
  }

  template <class Height> void add_staircase(Plot &plot, Series series, Height height_at) const {
    plot.series.push_back(
        staircase(std::move(series), *m_axis, m_slice->first(), m_slice->last(),
                  [&](int value) { return height_at(m_axis->with(m_slice->fixed, value)); }));
  }

  void add_wrong_runtime(Plot &plot) const {
    Series runtime{"runtime", Series::Kind::crosses, 1};
    for (const auto &[value, seen] : m_slice->by_value) {
      const std::optional<analysis::Claim> claim = analysis::Judge::runtime_claim(*seen.point);
      if (claim && seen.run->judge.verdict(*seen.point, *claim) == analysis::Verdict::wrong) {
        runtime.vertices.push_back(
            {static_cast<double>(value), claimed_height(seen.point->request, *claim)});
      }
    }
    thin_out(runtime);
    plot.series.push_back(std::move(runtime));
  }

  const Axis *m_axis;
  const Slice *m_slice;
  const analysis::Judge *m_judge;
  double m_scale;
};

std::string caption_of(const Result &result, const Request &fixed) {
  std::string held = request_text(fixed, result.device.vendor);
  if (fixed.grid != 0) {
    held += text("{}a grid of {}", held.empty() ? "" : ", ", fixed.grid);
  }
  return label_of(result) + (held.empty() ? "" : ": " + held);
}

std::optional<Figure> plot_of_device(const Axis &axis, const analysis::DeviceResults &results) {
  const std::vector<Slice> slices = slices_to_plot(axis, results);
  if (slices.empty()) {
    return std::nullopt;
  }
  const Result &result = *slices.front().run().result;
  const DeviceIdentity &device = result.device;
  Request shown = slices.front().fixed;
  shown.streams = slices.size() > 1 ? 0 : shown.streams;
  const std::string wave = capitalised(vocabulary_of(device.vendor).wave);
  Plot plot{.name = std::string{axis.key},
            .captions = {caption_of(result, shown), text("A {} is {} threads.", lower_case(wave),
                                                         wave_size_in(device, shown.kernel.mode))},
            .x_label = std::string{axis.words(device.vendor).label}};
  plot.title = text("{}s per {} against {}", wave, name_of(unit_in(device, shown.kernel.mode)),
                    plot.x_label);
  if (!result.credit.empty()) {
    plot.captions.push_back(credit_caption(result));
  }
  for (int index = 0; index < std::ssize(slices); ++index) {
    const SlicePlotter plotter{axis, slices[index]};
    const std::string suffix =
        slices.size() > 1 ? ", " + counted(slices[index].fixed.streams, "stream") : "";
    plotter.add_measured(plot, (results.is_simulated() ? "simulated" : "measured") + suffix, index);
    plotter.add_model(plot, "model" + suffix, index);
  }
  SlicePlotter{axis, slices.front()}.add_departures(plot);
  return draw(plot);
}

/// By the model's record, or else as the runtime has it. 0 if neither says.
int slots_per_cu(const Slice &slice) {
  const analysis::Judge &judge = slice.run().judge;
  const Mode mode = slice.fixed.kernel.mode;
  if (!judge.model_of(Request{.kernel = {.block = 1, .mode = mode}})) {
    return judge.device().advertised.waves_per_cu * judge.device().cus /
           cus_in(judge.device(), mode);
  }
  const Architecture limits = in_mode(judge.chip().architecture, mode);
  return limits.simds_per_cu * limits.waves_per_simd;
}

/// Waves and units differ in size between devices, so only their shares compare.
std::optional<Figure> overlay_of(const Axis &axis,
                                 std::span<const analysis::DeviceResults> devices) {
  const bool is_all_nvidia = std::ranges::all_of(devices, [](const analysis::DeviceResults &each) {
    return each.device().vendor == Vendor::nvidia;
  });
  Plot plot{.name = std::string{axis.key},
            .x_label = std::string{axis.words(is_all_nvidia ? Vendor::nvidia : Vendor::amd).label}};
  plot.title = text("Percent of slots in use against {}", plot.x_label);
  plot.is_in_percent = true;
  const std::vector<std::optional<Slice>> slices = slices_to_overlay(axis, devices);
  for (int index = 0; index < std::ssize(slices); ++index) {
    const std::optional<Slice> &slice = slices[index];
    if (const int slots = slice ? slots_per_cu(*slice) : 0; slice && slots != 0) {
      const SlicePlotter plotter{axis, *slice, 100.0 / slots};
      plotter.add_measured(plot, label_of(*slice->run().result), index);
      plotter.add_model(plot, "", index);
      plot.captions.push_back(caption_of(*slice->run().result, slice->fixed));
    }
  }
  return plot.series.empty() ? std::nullopt : std::optional{draw(plot)};
}

} // namespace

std::string label_of(const Result &result) {
  return result.device.name + (result.origin == Origin::simulated ? " (simulated)" : "");
}

std::string credit_caption(const Result &result) {
  const std::string name = result.credit.substr(0, result.credit.find(", http"));
  return "Data: " + name;
}

std::vector<Figure> residency_plots(std::span<const analysis::DeviceResults> devices) {
  std::vector<Figure> figures;
  for (const Axis &axis : all_axes) {
    if (axis.kind == AxisKind::mode) {
      continue;
    }
    if (auto figure = devices.size() == 1 ? plot_of_device(axis, devices.front())
                                          : overlay_of(axis, devices)) {
      figures.push_back(*std::move(figure));
    }
  }
  return figures;
}

} // namespace residency::report
