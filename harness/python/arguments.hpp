#pragma once

#include "calculators/calculator.hpp"
#include "hardware/axes.hpp"
#include "util/error.hpp"

#include <pybind11/pybind11.h>

// Python's values, read as strictly as the command line reads its options.
namespace residency::python {

namespace py = pybind11;

/// An unknown keyword, or a value of the wrong type. In Python it is a TypeError and a ValueError.
struct ArgumentError : InputError {
  using InputError::InputError;
};

/// The whole numbers that a keyword takes.
struct Range {
  int least = 0;
  int most = 0;
  bool is_switch = false;
};

constexpr Range range_of(const Axis &axis) { return {axis.least, axis.most, axis.is_switch}; }

/// "vgprs takes whole numbers from 0 to 65536, not -1"
std::string refusal(std::string_view keyword, Range range, std::string_view shown);

/// An integer of any type, or a float with no fraction.
int whole_number_in(py::handle value, std::string_view keyword, Range range);

/// Nothing for None.
std::optional<int> optional_number_in(py::handle value, std::string_view keyword, Range range);
std::optional<double> optional_fraction_in(py::handle value, std::string_view keyword, int most);

/// The keyword arguments for each row of the axis table.
class AxisArguments {
public:
  struct Argument {
    std::string_view keyword; ///< As it was typed: the key, or NVIDIA's word.
    py::handle value;         ///< Null if it was left out, or is None.
  };

  /// `keywords` must outlive this. `others` are the function's own, to suggest for a misspelling.
  AxisArguments(const py::dict &keywords, std::initializer_list<std::string_view> others);

  [[nodiscard]] const Argument &operator[](const Axis &axis) const {
    return m_arguments.at(&axis - all_axes.data());
  }

  /// Nothing if it is not given. For a setting, neither is NaN, which is a table's empty cell.
  [[nodiscard]] std::optional<int> number(const Axis &axis) const;

private:
  std::array<Argument, all_axes.size()> m_arguments{};
};

const calculators::Calculator &calculator_in(py::handle name);

} // namespace residency::python
