#pragma once

#include <string>
#include <vector>

namespace residency::report {

/// A finished picture.
struct Figure {
  std::string name; ///< Safe as a file name.
  std::string title;
  int height = 0;
  std::string shapes{};
  std::string note{}; ///< A page shows this below it.

  /// Narrow enough that its text is 12 pixels high on a phone.
  static constexpr int width = 400;

  /// The sides of a plot's frame.
  static constexpr int left = 48;
  static constexpr int right = width - 20;

  /// A file of its own carries its style sheet, and one inside a page uses the page's.
  [[nodiscard]] std::string svg(bool is_own_file) const;

  void add_text(double x, double y, std::string_view words, std::string_view style = "",
                std::string_view anchor = "");
};

/// Whether a file that starts like this is a figure of ours.
bool is_figure_file(std::string_view start);

/// Starts a figure with its title, and a caption wrapped below it. Its height is then where they
/// end.
Figure begin_figure(std::string name, std::string title, const std::vector<std::string> &captions);

struct Series {
  enum class Kind { dots, crosses, steps, floor, departure, ceiling };
  struct Vertex {
    double x;
    double y; ///< NaN leaves a gap. In a staircase, it holds from the last x up to this one.
  };

  std::string label; ///< Empty for none in the legend.
  Kind kind = Kind::dots;
  int colour = 0;
  std::vector<Vertex> vertices{};
  double dot_size = 0;
};

struct Plot {
  std::string name;
  std::string title;
  std::vector<std::string> captions;
  std::string x_label;
  std::vector<Series> series{};
  bool is_in_percent = false;
  bool x_is_decimal = false; ///< Otherwise its ticks are at powers of two, as hardware counts.
};

Figure draw(const Plot &plot);

} // namespace residency::report
