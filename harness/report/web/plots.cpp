#include "report/web/plots.hpp"

#include "hardware/axes.hpp"
#include "report/text/descriptions.hpp"
#include "report/web/series.hpp"
#include "util/text.hpp"

#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace residency::report {
namespace {

/// Points that differ along one axis alone, by their place on it.
using Slice = std::map<int, const Point *>;

/// The longest slice. Against block size, also the longest on another number of streams.
std::vector<Slice> slices_along(const Axis &axis, const Result &result) {
  std::map<Request, Slice> slices;
  for (const Point &point : result.points) {
    const bool has_place_on_axis = axis.of(point.request) >= 0;
    if (point.can_judge() && point.trace() == nullptr && !point.request.beside &&
        has_place_on_axis) {
      slices[axis.unset_in(point.request)][axis.of(point.request)] = &point;
    }
  }
  const auto best_of = [&](auto is_allowed) {
    return std::ranges::max_element(slices, {}, [&](const auto &entry) {
      const Kernel &kernel = entry.first.kernel;
      return std::tuple{is_allowed(entry.first), kernel.mode == Mode{} && entry.second.size() > 1,
                        entry.second.size(), kernel.block == 256};
    });
  };
  const auto best = best_of([](const Request &) { return true; });
  if (best == slices.end() || best->second.size() < 2) {
    return {};
  }
  const auto is_sibling = [&](const Request &other) {
    return other.kernel == best->first.kernel && other.streams != best->first.streams;
  };
  const auto sibling = best_of(is_sibling);
  if (&axis != block_axis || !is_sibling(sibling->first) || sibling->second.size() < 2) {
    return {best->second};
  }
  return sibling->first.streams > best->first.streams ? std::vector{sibling->second, best->second}
                                                      : std::vector{best->second, sibling->second};
}

double waves_per_cu(const Subject &subject, const Request &request, long long waves) {
  return static_cast<double>(waves) / cus_in(subject.result->device, request.kernel.mode);
}

/// A calculator's answer for one CU, as the mean that the device would show.
double predicted_waves_per_cu(const Subject &subject, const Request &request,
                              double blocks_per_cu) {
  return waves_per_cu(subject, request, subject.judge.device_waves(request, blocks_per_cu));
}

template <class Height>
Series staircase(Series series, const Axis &axis, const Slice &slice, Height height_at) {
  const Request &request = slice.begin()->second->request;
  return staircase(std::move(series), axis, slice.begin()->first, slice.rbegin()->first,
                   [&](int value) { return height_at(axis.with(request, value)); });
}

void add_slice(Plot &plot, const Axis &axis, const Subject &subject, const Slice &slice,
               const std::string &suffix, int colour, bool labels_model) {
  const analysis::Judge &judge = subject.judge;
  Series measured{text("{}{}",
                       name_of(subject.result->origin == Origin::simulated ? Origin::simulated
                                                                           : Origin::measured),
                       suffix),
                  Series::Kind::dots, colour};
  for (const auto &[x, point] : slice) {
    measured.vertices.push_back(
        {static_cast<double>(x), waves_per_cu(subject, point->request, point->waves())});
  }
  thin_out(measured);
  // Later dots lie underneath, so they are larger, and show as rings where they coincide.
  constexpr int sizes = 4;
  measured.dot_size =
      5.5 + (2.5 * static_cast<int>(
                       std::ranges::count(plot.series, Series::Kind::dots, &Series::kind) % sizes));
  plot.series.push_back(std::move(measured));
  plot.series.push_back(staircase(
      {labels_model ? "model" + suffix : "", Series::Kind::steps, colour}, axis, slice,
      [&](const Request &request) {
        const auto claim = judge.claim(calculators::the_model(), request);
        return claim ? predicted_waves_per_cu(subject, request, claim->blocks_per_cu) : NAN;
      }));
}

/// Drawn only where they leave the model.
void add_departures(Plot &plot, const Axis &axis, const Subject &subject, const Slice &slice) {
  const analysis::Judge &judge = subject.judge;
  const auto floor_at = [&](const Request &request) -> double {
    const std::optional<Occupancy> model = judge.model_of(request);
    if (!model) {
      return NAN;
    }
    const double floor = predicted_waves_per_cu(subject, request, model->blocks_per_cu_min);
    return floor < predicted_waves_per_cu(subject, request, model->blocks_per_cu) ? floor : NAN;
  };
  plot.series.push_back(
      staircase({"placement floor", Series::Kind::floor, 0}, axis, slice, floor_at));

  Series runtime{"runtime", Series::Kind::crosses, 1};
  for (const auto &[x, point] : slice) {
    const std::optional<analysis::Claim> claim = analysis::Judge::runtime_claim(*point);
    if (claim && judge.verdict(*point, *claim) == analysis::Verdict::wrong) {
      runtime.vertices.push_back(
          {static_cast<double>(x),
           predicted_waves_per_cu(subject, point->request, claim->blocks_per_cu)});
    }
  }

  thin_out(runtime);
  plot.series.push_back(std::move(runtime));
  int colour = 2;
  for (const calculators::Calculator &calculator : calculators::all_calculators().subspan(1)) {
    plot.series.push_back(
        staircase({std::string{calculator.name}, Series::Kind::departure, colour++}, axis, slice,
                  [&](const Request &request) {
                    const auto claim = judge.claim(calculator, request);
                    const auto model = judge.claim(calculators::the_model(), request);
                    return claim && model && claim->blocks_per_cu != model->blocks_per_cu
                               ? predicted_waves_per_cu(subject, request, claim->blocks_per_cu)
                               : NAN;
                  }));
  }
}

std::optional<Figure> plot_along(const Axis &axis, std::span<const Subject> subjects) {
  const bool is_all_nvidia = std::ranges::all_of(subjects, [](const Subject &subject) {
    return subject.result->device.vendor == Vendor::nvidia;
  });
  const Vendor vendor = is_all_nvidia ? Vendor::nvidia : Vendor::amd;
  Plot plot{std::string{axis.key}, "", {}, std::string{axis.words(vendor).label}};
  std::set<std::string_view> units;
  for (const Subject &subject : subjects) {
    std::vector<Slice> slices = slices_along(axis, *subject.result);
    if (slices.empty()) {
      continue;
    }
    if (subjects.size() > 1 && slices.back().size() > slices.front().size()) {
      slices.erase(slices.begin());
    }
    const Request &request = slices.front().begin()->second->request;
    units.insert(name_of(unit_in(subject.result->device, request.kernel.mode)));
    Request shown = request;
    if (subjects.size() > 1) {
      add_slice(plot, axis, subject, slices.front(), ": " + subject.label,
                static_cast<int>(&subject - subjects.data()), false);
    } else {
      for (std::size_t index = 0; index < slices.size(); ++index) {
        const int streams = slices[index].begin()->second->request.streams;
        add_slice(plot, axis, subject, slices[index],
                  slices.size() > 1 ? ", " + counted(streams, "stream") : "",
                  static_cast<int>(index), true);
      }
      add_departures(plot, axis, subject, slices.front());
      shown.streams = slices.size() > 1 ? 0 : shown.streams;
    }
    const std::string fixed = request_text(axis.unset_in(shown), subject.result->device.vendor);
    plot.captions.push_back(subject.label + (fixed.empty() ? "" : ": " + fixed));
    if (subjects.size() == 1 && !subject.result->credit.empty()) {
      plot.captions.push_back("Data: " + subject.result->credit);
    }
  }
  plot.title = text("{}s per {} against {}", capitalised(vocabulary_of(vendor).wave),
                    units.size() == 1 ? *units.begin() : "unit", plot.x_label);
  return units.empty() ? std::nullopt : std::optional{draw(plot)};
}

} // namespace

std::vector<Figure> residency_plots(std::span<const Subject> subjects) {
  std::vector<Figure> figures;
  for (const Axis &axis : all_axes) {
    if (axis.kind == AxisKind::mode) {
      continue;
    }
    if (auto figure = plot_along(axis, subjects)) {
      figures.push_back(*std::move(figure));
    }
  }
  return figures;
}

} // namespace residency::report
