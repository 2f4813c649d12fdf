#include "report/web/svg.hpp"

#include "report/text/table.hpp"
#include "report/web/assets.hpp"
#include "util/escape.hpp"
#include "util/text.hpp"

#include <array>
#include <cmath>

namespace residency::report {
namespace {

constexpr int left = Figure::left;
constexpr int right = Figure::right;
constexpr int plot_height = 190;
constexpr int colours = 9;
constexpr double letter_width = 7.9;
constexpr std::size_t letters_per_line = 50;
constexpr std::size_t letters_per_title_line = 41;

/// What is too high for the frame is drawn this far above it.
constexpr int off_scale_rise = 9;

constexpr auto kind_styles =
    std::to_array<std::string_view>({"dots", "crosses", "steps", "floor", "departure", "ceiling"});

/// Hardware counts in powers of two, so the ticks do too.
double tick_step(double most, int most_ticks) {
  return std::max(1.0, std::exp2(std::ceil(std::log2(most / most_ticks))));
}

std::string tick_text(double value, double step) {
  return step >= 1024 && value > 0 ? decimal(value / 1024) + "K" : decimal(value);
}

/// 1, 2 or 5 times a power of ten.
double decimal_tick_step(double most, int most_ticks) {
  const double power = std::pow(10.0, std::floor(std::log10(std::max(1.0, most / most_ticks))));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * most_ticks >= most) {
      return factor * power;
    }
  }
  return 10 * power;
}

struct Frame {
  double top;
  double most_x;
  double most_y;

  [[nodiscard]] double x(double value) const { return left + ((right - left) * value / most_x); }
  [[nodiscard]] double y(double value) const {
    return value > most_y ? top - off_scale_rise : top + (plot_height * (1 - (value / most_y)));
  }
};

std::string marker(Series::Kind kind, double x, double y) {
  return kind == Series::Kind::dots ? text("M{:.1f} {:.1f}h0.01", x, y)
                                    : text("M{:.1f} {:.1f}l7 7m0-7l-7 7", x - 3.5, y - 3.5);
}

bool is_markers(const Series &series) { return series.kind <= Series::Kind::crosses; }

std::string path_of(const Series &series, const Frame &frame) {
  std::string path;
  bool pen_is_down = false;
  double last_x = series.vertices.front().x;
  for (const auto [x, y] : series.vertices) {
    const bool is_shown = !std::isnan(y);
    if (is_shown && is_markers(series)) {
      path += marker(series.kind, frame.x(x), frame.y(y));
    } else if (is_shown) {
      path += pen_is_down ? text("V{:.1f}", frame.y(y))
                          : text("M{:.1f} {:.1f}", frame.x(last_x), frame.y(y));
      path += text("H{:.1f}", frame.x(x));
    }
    pen_is_down = is_shown;
    last_x = x;
  }
  return path;
}

void add_path(Figure &figure, const Series &series, const std::string &path) {
  figure.shapes += text(
      "<path class=\"{} c{}\"{} d=\"{}\"/>\n",
      kind_styles.at(static_cast<std::size_t>(series.kind)), series.colour % colours,
      series.kind == Series::Kind::dots ? text(" stroke-width=\"{}\"", series.dot_size) : "", path);
}

double highest_of(const Series &series) {
  double highest = 0;
  for (const auto [x, y] : series.vertices) {
    highest = std::fmax(highest, y);
  }
  return highest;
}

void add_legend(Figure &figure, const std::vector<const Series *> &drawn, const Frame &frame) {
  constexpr int line_height = 18;
  constexpr int sample_width = 26;
  double x = 8;
  for (const Series *series : drawn) {
    const double highest = highest_of(*series);
    const std::string off_scale =
        highest > frame.most_y ? text(" (off the scale, to {})", decimal(highest)) : "";
    const std::string label =
        shortened(series->label, letters_per_line - 5 - off_scale.size()) + off_scale;
    const double width = sample_width + 12 + (letter_width * static_cast<double>(label.size()));
    if (x > 8 && x + width > Figure::width) {
      x = 8;
      figure.height += line_height;
    }
    const double middle = figure.height - 4;
    add_path(figure, *series,
             is_markers(*series) ? marker(series->kind, x + 10, middle)
                                 : text("M{:.1f} {}h20", x, middle));
    figure.add_text(x + sample_width, figure.height, label, "faint");
    x += width;
  }
  figure.height += 10;
}

} // namespace

void Figure::add_text(double x, double y, std::string_view words, std::string_view style,
                      std::string_view anchor) {
  shapes += text("<text x=\"{:.1f}\" y=\"{:.1f}\" class=\"{}\"{}>{}</text>\n", x, y, style,
                 anchor.empty() ? "" : text(" text-anchor=\"{}\"", anchor), html_text(words));
}

bool is_figure_file(std::string_view start) {
  return start.starts_with(R"(<svg xmlns="http://www.w3.org/2000/svg" width=")") &&
         start.find(R"( class="plot" )") != std::string::npos &&
         start.find("svg.plot {\n  --paper:") != std::string::npos;
}

std::string Figure::svg(bool is_own_file) const {
  return text("<svg{0} class=\"plot\" viewBox=\"0 0 {1} {2}\" role=\"img\" aria-label=\"{3}\">\n{4}"
              "<rect class=\"paper\" width=\"{1}\" height=\"{2}\"/>\n{5}</svg>\n",
              is_own_file ? text(R"( xmlns="http://www.w3.org/2000/svg" width="{}" height="{}")",
                                 width, height)
                          : "",
              width, height, html_text(title),
              is_own_file ? text("<style>\n{}</style>\n", asset("plot.css")) : "", shapes);
}

Figure begin_figure(std::string name, std::string title, const std::vector<std::string> &captions) {
  Figure figure{std::move(name), std::move(title)};
  const auto add_lines = [&](const std::string &words, std::size_t letters,
                             std::string_view style) {
    const std::string lines = wrapped(words, "", letters);
    for (const std::string_view line : split(trimmed(lines), '\n')) {
      figure.add_text(8, figure.height += 18, shortened(line, letters), style);
    }
  };
  add_lines(figure.title, letters_per_title_line, "title");
  for (const std::string &caption : captions) {
    add_lines(caption, letters_per_line, "faint");
  }
  figure.height += 14;
  return figure;
}

Figure draw(const Plot &plot) {
  Figure figure = begin_figure(plot.name, plot.title, plot.captions);
  double most_x = 1;
  double most_y = 1;
  double most_claimed = 1;
  for (const Series &series : plot.series) {
    const bool is_others =
        series.kind == Series::Kind::departure || series.kind == Series::Kind::crosses;
    for (const auto [x, y] : series.vertices) {
      most_x = std::fmax(most_x, x);
      double &most = is_others ? most_claimed : most_y;
      most = std::fmax(most, y);
    }
  }
  constexpr double headroom_for_others = 1.3;
  most_y = std::clamp(most_claimed, most_y, headroom_for_others * most_y);
  const double y_step = plot.is_in_percent ? 25 : tick_step(most_y, 7);
  const double top_y = std::ceil(most_y / y_step) * y_step;
  if (most_claimed > top_y) {
    figure.height += 2 * off_scale_rise;
    figure.add_text(left - 8, figure.height - off_scale_rise - 2, "more", "faint", "end");
  }
  const Frame frame{static_cast<double>(figure.height), most_x, top_y};

  for (int tick = 0; tick * y_step <= frame.most_y; ++tick) {
    const double y = frame.y(tick * y_step);
    figure.shapes += text("<path class=\"grid\" d=\"M{} {:.1f}H{}\"/>\n", left, y, right);
    figure.add_text(left - 8, y + 4, decimal(tick * y_step), "faint", "end");
  }
  const double x_step = plot.x_is_decimal ? decimal_tick_step(most_x, 6) : tick_step(most_x, 7);
  for (int tick = 0; tick * x_step <= most_x; ++tick) {
    const double x = tick * x_step;
    figure.add_text(frame.x(x), frame.y(0) + 18,
                    plot.x_is_decimal ? decimal(x) : tick_text(x, x_step), "faint", "middle");
  }
  figure.add_text(Figure::width / 2.0, frame.y(0) + 36, plot.x_label, "faint", "middle");

  // The measured points come first in the legend, and lie on top.
  std::vector<const Series *> drawn;
  for (std::size_t index = plot.series.size(); index-- > 0;) {
    const Series &series = plot.series[index];
    if (const std::string path = series.vertices.empty() ? "" : path_of(series, frame);
        !path.empty()) {
      add_path(figure, series, path);
      drawn.insert(drawn.begin(), series.label.empty() ? 0 : 1, &series);
    }
  }
  figure.height += plot_height + 58;
  add_legend(figure, drawn, frame);
  return figure;
}

} // namespace residency::report
