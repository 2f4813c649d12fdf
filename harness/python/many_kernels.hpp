#pragma once

#include "python/axis_array.hpp"
#include "python/gpu.hpp"

namespace residency::python {

/// What `predict_many` returns. `axes` holds numbers, and memoryviews that AxisArray can read, and
/// `shape` is what those broadcast to. `ndarray` is NumPy's type, which is slow to look up from
/// here.
py::dict answer_many(const Gpu &gpu, const calculators::Calculator &calculator,
                     const py::dict &axes, const py::tuple &shape, py::handle ndarray);

} // namespace residency::python
