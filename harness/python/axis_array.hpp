#pragma once

#include "python/arguments.hpp"

#include <span>

namespace residency::python {

using Shape = std::vector<py::ssize_t>;

/// Reads one axis's values from an array of int32, int64 or float64, broadcast to a shape, in C
/// order. It uses the buffer protocol, which unlike NumPy's C API is the same in every NumPy.
class AxisArray {
public:
  AxisArray(const Axis &axis, const AxisArguments::Argument &argument, const Shape &shape);

  [[nodiscard]] const Axis &axis() const { return *m_axis; }

  /// Throws KernelError, with the index in `values`, for a value that the axis does not take.
  /// It needs no lock on the interpreter.
  void read_next(std::span<int> values);

private:
  struct Dimension {
    py::ssize_t size = 0;
    py::ssize_t stride_bytes = 0; ///< 0 where the array is broadcast.
    py::ssize_t position = 0;
  };

  template <class Number> void read_as(std::span<int> values);
  void advance(py::ssize_t count);

  const Axis *m_axis;
  std::string_view m_keyword;
  py::buffer_info m_buffer;
  std::vector<Dimension> m_dimensions; ///< The innermost first.
  py::ssize_t m_offset_bytes = 0;
};

} // namespace residency::python
