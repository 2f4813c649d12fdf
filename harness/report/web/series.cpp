#include "report/web/series.hpp"

#include "util/rounding.hpp"

#include <cmath>
#include <utility>

namespace residency::report {
namespace {

bool same_height(double one, double other) {
  return one == other || (std::isnan(one) && std::isnan(other));
}

} // namespace

void thin_out(Series &series) {
  constexpr std::size_t most_dots = 70;
  const std::vector<Series::Vertex> all = std::exchange(series.vertices, {});
  for (std::size_t index = 0; index < all.size(); ++index) {
    const bool is_inside_run = index > 0 && index + 1 < all.size() &&
                               same_height(all[index - 1].y, all[index].y) &&
                               same_height(all[index].y, all[index + 1].y);
    if (!is_inside_run || index % (1 + (all.size() / most_dots)) == 0) {
      series.vertices.push_back(all[index]);
    }
  }
}

Series staircase(Series series, const Axis &axis, int first, int last,
                 const std::function<double(int value)> &height_at) {
  // Steps come only after multiples of these, so the staircase is exact.
  const int unit = axis.step_multiple;
  const int step = unit * (1 + ((last - first) / unit / 16'384));
  for (int value = first; value < last + step; value = round_down(value, step) + step) {
    const int x = std::min(value, last);
    const double y = height_at(x);
    if (series.vertices.size() > 1 && same_height(series.vertices.back().y, y)) {
      series.vertices.pop_back();
    }
    series.vertices.push_back({static_cast<double>(x), y});
  }
  return series;
}

} // namespace residency::report
