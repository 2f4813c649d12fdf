#include "python/arguments.hpp"

#include "analysis/score.hpp"
#include "util/text.hpp"

#include <cmath>

namespace residency::python {
namespace {

std::string shown(py::handle value) { return shortened(std::string{py::repr(value)}, 60); }

bool is_truth_value(py::handle value) {
  const std::string_view type = Py_TYPE(value.ptr())->tp_name;
  return type == "bool" || type.starts_with("numpy.bool");
}

/// float() alone would also take a text, an array of one or the real part of a complex number.
bool is_real_number(py::handle value) {
  if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr()) || is_truth_value(value)) {
    return true;
  }
  if (py::reinterpret_steal<py::object>(PyNumber_Index(value.ptr()))) {
    return true;
  }
  PyErr_Clear();
  return py::isinstance(value, py::module_::import("numbers").attr("Real"));
}

/// Every int that an axis can hold is exact as a double.
std::optional<double> real_number_in(py::handle value) {
  if (!is_real_number(value)) {
    return std::nullopt;
  }
  const double number = PyFloat_AsDouble(value.ptr());
  if (PyErr_Occurred() != nullptr) {
    PyErr_Clear(); // It is too large for a double.
    return std::nullopt;
  }
  return number;
}

bool is_nan(py::handle value) { return std::isnan(real_number_in(value).value_or(0)); }

[[noreturn]] void reject_keyword(std::string_view keyword,
                                 std::initializer_list<std::string_view> others) {
  std::vector<std::string> known;
  for (const Axis &axis : all_axes) {
    known.emplace_back(axis.key);
    if (axis.nvidia) {
      known.emplace_back(axis.nvidia->heading);
    }
  }
  known.insert(known.end(), others.begin(), others.end());
  throw ArgumentError(text("unexpected argument {}.{} The keywords are {}", in_quotes(keyword),
                           suggestion(keyword, known), joined(known)));
}

} // namespace

std::string refusal(std::string_view keyword, Range range, std::string_view shown) {
  return range.is_switch ? text("{} takes True or False, not {}", keyword, shown)
                         : text("{} takes whole numbers from {} to {}, not {}", keyword,
                                range.least, range.most, shown);
}

int whole_number_in(py::handle value, std::string_view keyword, Range range) {
  const std::optional<double> number = real_number_in(value);
  if (!number || (!range.is_switch && is_truth_value(value))) {
    throw ArgumentError(refusal(keyword, range, shown(value)));
  }
  const bool is_in_range = *number >= range.least && *number <= range.most;
  if (!is_in_range || *number != static_cast<int>(*number)) {
    throw InputError(refusal(keyword, range, shown(value)));
  }
  return static_cast<int>(*number);
}

std::optional<int> optional_number_in(py::handle value, std::string_view keyword, Range range) {
  return value.is_none() ? std::nullopt : std::optional{whole_number_in(value, keyword, range)};
}

std::optional<double> optional_fraction_in(py::handle value, std::string_view keyword, int most) {
  if (value.is_none()) {
    return std::nullopt;
  }
  const double number = is_truth_value(value) ? 0 : real_number_in(value).value_or(0);
  if (!(number > 0 && number <= most)) {
    throw InputError(
        text("{} takes a number above 0 and up to {}, not {}", keyword, most, shown(value)));
  }
  return number;
}

AxisArguments::AxisArguments(const py::dict &keywords,
                             std::initializer_list<std::string_view> others) {
  for (const auto &[name, value] : keywords) {
    const auto keyword = name.cast<std::string_view>();
    const Axis *axis = axis_called(keyword);
    if (axis == nullptr) {
      reject_keyword(keyword, others);
    }
    if (value.is_none()) {
      continue;
    }
    Argument &argument = m_arguments.at(axis - all_axes.data());
    if (argument.value) {
      throw ArgumentError(
          text("{} is another name for {}, so give only one", keyword, argument.keyword));
    }
    argument = {keyword, value};
  }
}

std::optional<int> AxisArguments::number(const Axis &axis) const {
  const auto &[keyword, value] = (*this)[axis];
  if (!value || (axis.kind == AxisKind::setting && is_nan(value))) {
    return std::nullopt;
  }
  return whole_number_in(value, keyword, range_of(axis));
}

const calculators::Calculator &calculator_in(py::handle name) {
  if (!py::isinstance<py::str>(name)) {
    throw ArgumentError(text("calculator takes a name, not {}", shown(name)));
  }
  const auto typed = name.cast<std::string_view>();
  if (typed == calculators::the_model().name) {
    return calculators::the_model();
  }
  if (lower_case(typed) == analysis::runtime_name) {
    throw InputError(
        "the runtime's answer is stored when a point is measured: use `load` or `score`");
  }
  return calculators::calculator_named(typed);
}

} // namespace residency::python
