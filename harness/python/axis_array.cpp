#include "python/axis_array.hpp"

#include "model/batch.hpp"
#include "model/widest_vectors.hpp"
#include "python/prefetch.hpp"
#include "util/text.hpp"

#include <cmath>
#include <cstring>

namespace residency::python {
namespace {

constexpr int refused = std::numeric_limits<int>::min();

template <class Number> Number number_at(const std::byte *address) {
  Number number{};
  std::memcpy(&number, address, sizeof(number)); // NumPy does not align the fields of a record.
  return number;
}

struct Conversion {
  int least;
  int most;
  int of_nan;

  template <std::integral Number> int operator()(Number number) const {
    using Unsigned = std::make_unsigned_t<Number>; // So that what is below the least wraps round.
    const bool is_in_range = static_cast<Unsigned>(number) - static_cast<Unsigned>(least) <=
                             static_cast<Unsigned>(most - least);
    return VectorOperations::choose(is_in_range, static_cast<int>(number), refused);
  }

  int operator()(double number) const {
    const double from_least = std::max<double>(least, number); // For NaN, that is the least.
    const auto nearest = static_cast<int>(std::min<double>(most, from_least));
    const int if_inexact = VectorOperations::choose(std::isnan(number), of_nan, refused);
    return VectorOperations::choose(nearest == number, nearest, if_inexact);
  }
};

/// Returns whether it took them all.
template <class Number>
[[gnu::always_inline]] inline bool convert_run(const Conversion convert, const std::byte *first,
                                               py::ssize_t stride_bytes, std::span<int> values) {
  int lowest = 0;
  for (py::ssize_t index = 0; index < std::ssize(values); ++index) {
    const int value = convert(number_at<Number>(first + (index * stride_bytes)));
    values[index] = value;
    lowest = std::min(lowest, value);
  }
  return lowest != refused;
}

template <class Number>
bool convert_all(Conversion convert, const std::byte *first, py::ssize_t stride_bytes,
                 std::span<int> values) {
  if (stride_bytes == 0) {
    std::ranges::fill(values, convert(number_at<Number>(first)));
    return values.front() != refused;
  }
  if (stride_bytes == sizeof(Number)) {
    prefetch_following(first, values.size() * sizeof(Number));
    return with_widest_vectors(
        [&] { return convert_run<Number>(convert, first, sizeof(Number), values); });
  }
  return convert_run<Number>(convert, first, stride_bytes, values);
}

} // namespace

AxisArray::AxisArray(const Axis &axis, const AxisArguments::Argument &argument, const Shape &shape)
    : m_axis(&axis), m_keyword(argument.keyword),
      m_buffer(py::reinterpret_borrow<py::buffer>(argument.value).request()) {
  // Shapes are matched from their last dimension.
  for (py::ssize_t from_end = 1; from_end <= std::ssize(shape); ++from_end) {
    const py::ssize_t size = shape[shape.size() - from_end];
    const py::ssize_t own = m_buffer.ndim - from_end;
    const bool is_broadcast = own < 0 || m_buffer.shape[own] != size;
    const py::ssize_t stride_bytes = is_broadcast ? 0 : m_buffer.strides[own];
    Dimension *inner = m_dimensions.empty() ? nullptr : &m_dimensions.back();
    if (inner != nullptr && inner->size == 1) {
      *inner = {size, stride_bytes};
    } else if (inner != nullptr && stride_bytes == inner->size * inner->stride_bytes) {
      inner->size *= size; // The two make one longer run.
    } else {
      m_dimensions.push_back({size, stride_bytes});
    }
  }
}

void AxisArray::advance(py::ssize_t count) {
  for (Dimension &dimension : m_dimensions) {
    dimension.position += count;
    m_offset_bytes += count * dimension.stride_bytes;
    if (dimension.position < dimension.size) {
      return;
    }
    dimension.position = 0;
    m_offset_bytes -= dimension.size * dimension.stride_bytes;
    count = 1;
  }
}

template <class Number> void AxisArray::read_as(std::span<int> values) {
  const int of_nan = m_axis->kind == AxisKind::setting ? m_axis->unset : refused;
  const Conversion convert{m_axis->least, m_axis->most, of_nan};
  for (std::size_t done = 0; done < values.size();) {
    const Dimension &inner = m_dimensions.front();
    const auto count = std::min<std::size_t>(values.size() - done, inner.size - inner.position);
    const std::span<int> run = values.subspan(done, count);
    const std::byte *first = static_cast<const std::byte *>(m_buffer.ptr) + m_offset_bytes;
    if (!convert_all<Number>(convert, first, inner.stride_bytes, run)) {
      const py::ssize_t index = std::ranges::find(run, refused) - run.begin();
      const auto number = number_at<Number>(first + (index * inner.stride_bytes));
      throw KernelError(done + index, refusal(m_keyword, range_of(*m_axis), text("{}", number)));
    }
    advance(std::ssize(run));
    done += count;
  }
}

void AxisArray::read_next(std::span<int> values) {
  if (m_buffer.format.ends_with('d')) {
    read_as<double>(values);
  } else if (m_buffer.itemsize == sizeof(std::int64_t)) {
    read_as<std::int64_t>(values);
  } else {
    read_as<std::int32_t>(values);
  }
}

} // namespace residency::python
