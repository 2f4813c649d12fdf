#include "python/many_kernels.hpp"

#include "model/batch.hpp"
#include "model/widest_vectors.hpp"
#include "python/prefetch.hpp"

#include <numeric>

namespace residency::python {
namespace {

constexpr auto mode_axes = axes_where<is_of_kind<AxisKind::mode>>();

/// The memory of the arrays that are returned.
struct Outputs {
  bool *launchable;
  int *blocks_per_cu;
  int *blocks_per_cu_min;
  int *waves_per_cu;
  double *waves_per_simd;
  std::uint8_t *limiter_bits;
};

/// The arrays are views of one block. Apart, the C library would hand their pages back between
/// calls, and faulting those in again takes longer than the answers do.
Outputs add_empty_arrays(py::dict &arrays, py::handle ndarray, const py::tuple &shape,
                         std::size_t count) {
  constexpr std::size_t bytes_per_kernel = sizeof(bool) + (3 * sizeof(int)) + sizeof(double) + 1;
  // Each array then starts as aligned as the first.
  const std::size_t slots = (count + 63) / 64 * 64;
  const py::buffer block = ndarray(slots * bytes_per_kernel, "B");
  auto *const start = static_cast<std::byte *>(block.request(/*writable=*/true).ptr);
  std::size_t offset_bytes = 0;
  const auto add = [&]<class Number>(const char *key, Number *&memory) {
    arrays[key] = ndarray(shape, py::format_descriptor<Number>::value, block, offset_bytes);
    memory = reinterpret_cast<Number *>(start + offset_bytes);
    offset_bytes += slots * sizeof(Number);
  };
  Outputs outputs{};
  add("launchable", outputs.launchable);
  add("blocks_per_cu", outputs.blocks_per_cu);
  add("blocks_per_cu_min", outputs.blocks_per_cu_min);
  add("waves_per_cu", outputs.waves_per_cu);
  add("waves_per_simd", outputs.waves_per_simd);
  add("limiter_bits", outputs.limiter_bits);
  return outputs;
}

/// Stores each answer at `place_of` its index.
template <class PlaceOf>
[[gnu::always_inline]] inline void store(const OccupancyBatch &answers, std::size_t count,
                                         int simds, const Outputs &outputs, PlaceOf place_of) {
  const auto store_column = [&](const BatchColumn &column, auto *output, auto convert) {
    const std::size_t end = count; // A store of bytes might change a captured count.
    for (std::size_t index = 0; index < end; ++index) {
      output[place_of(index)] = convert(column[index]);
    }
    prefetch_following(output + place_of(0), count * sizeof(*output));
  };
  store_column(answers.blocks_per_cu, outputs.launchable, [](int blocks) { return blocks > 0; });
  store_column(answers.blocks_per_cu, outputs.blocks_per_cu, std::identity{});
  store_column(answers.blocks_per_cu_min, outputs.blocks_per_cu_min, std::identity{});
  store_column(answers.waves_per_cu, outputs.waves_per_cu, std::identity{});
  store_column(answers.waves_per_cu, outputs.waves_per_simd,
               [simds](int waves) { return static_cast<double>(waves) / simds; });
  store_column(answers.limiter_bits, outputs.limiter_bits, std::identity{});
}

Mode mode_at(KernelBatch &batch, std::size_t index) {
  Request request;
  for (const Axis *axis : mode_axes) {
    request = axis->with(request, batch.column(*axis)[index]);
  }
  return request.kernel.mode;
}

class Answerer {
public:
  Answerer(const Gpu &gpu, const calculators::Calculator &calculator, Outputs outputs)
      : m_gpu(&gpu), m_calculator(&calculator), m_outputs(outputs) {}

  /// `first` is the batch's place in the outputs.
  void answer_in_one_mode(const KernelBatch &batch, const Estimator &estimate, std::size_t first) {
    estimate_batch(estimate, batch, m_answers);
    const auto place_of = [first](std::size_t index) { return first + index; };
    const int simds = estimate.architecture().simds_per_cu;
    with_widest_vectors([&] { store(m_answers, batch.size, simds, m_outputs, place_of); });
  }

  void answer_mode_by_mode(KernelBatch &batch, std::size_t first) {
    std::map<Mode, std::vector<std::size_t>> indices_by_mode;
    for (std::size_t index = 0; index < batch.size; ++index) {
      indices_by_mode[mode_at(batch, index)].push_back(index);
    }
    for (const auto &[mode, indices] : indices_by_mode) {
      try {
        answer_some(batch, indices, mode, first);
      } catch (const KernelError &error) {
        throw KernelError(indices[error.index], error.what());
      } catch (const InputError &no_such_mode) {
        throw KernelError(indices.front(), no_such_mode.what());
      }
    }
  }

private:
  void answer_some(KernelBatch &batch, std::span<const std::size_t> indices, Mode mode,
                   std::size_t first) {
    KernelBatch some;
    some.size = indices.size();
    for (const Axis &axis : all_axes) {
      const BatchColumn &column = batch.column(axis);
      std::ranges::transform(indices, some.column(axis).begin(),
                             [&](std::size_t index) { return column[index]; });
    }
    const Estimator &estimate = m_gpu->estimator(*m_calculator, mode);
    estimate_batch(estimate, some, m_answers);
    store(m_answers, some.size, estimate.architecture().simds_per_cu, m_outputs,
          [&](std::size_t index) { return first + indices[index]; });
  }

  OccupancyBatch m_answers;
  const Gpu *m_gpu;
  const calculators::Calculator *m_calculator;
  Outputs m_outputs;
};

/// "at index 7: ", "at index (2, 3): ", or nothing for scalars.
std::string place_text(const Shape &shape, std::size_t flat_index) {
  std::vector<std::size_t> indices(shape.size());
  for (std::size_t dimension = shape.size(); dimension-- > 0;) {
    indices[dimension] = flat_index % shape[dimension];
    flat_index /= shape[dimension];
  }
  if (indices.size() > 1) {
    return text("at index ({}): ", joined(indices));
  }
  return indices.empty() ? "" : text("at index {}: ", indices.front());
}

/// Scalars fill their column of `batch` once and for all.
std::vector<AxisArray> arrays_among(const AxisArguments &arguments, const Shape &shape,
                                    KernelBatch &batch) {
  if (!arguments[*block_axis].value) {
    throw ArgumentError("predict_many needs block. Only predict can recommend a size");
  }
  std::vector<AxisArray> arrays;
  for (const Axis &axis : all_axes) {
    const py::handle value = arguments[axis].value;
    if (value && py::isinstance<py::memoryview>(value)) {
      arrays.emplace_back(axis, arguments[axis], shape);
    } else if (const std::optional<int> number = arguments.number(axis)) {
      batch.column(axis).fill(*number);
    }
  }
  return arrays;
}

} // namespace

py::dict answer_many(const Gpu &gpu, const calculators::Calculator &calculator,
                     const py::dict &axes, const py::tuple &shape, py::handle ndarray) {
  Shape sizes;
  for (const py::handle size : shape) {
    sizes.push_back(size.cast<py::ssize_t>());
  }
  KernelBatch batch;
  std::vector<AxisArray> inputs = arrays_among({axes, {"calculator"}}, sizes, batch);
  const bool do_modes_vary = std::ranges::any_of(
      inputs, [](const AxisArray &input) { return input.axis().kind == AxisKind::mode; });
  const Estimator &estimate = gpu.estimator(calculator, mode_at(batch, 0));

  const std::size_t count =
      std::reduce(sizes.begin(), sizes.end(), py::ssize_t{1}, std::multiplies{});
  py::dict arrays;
  Answerer answerer{gpu, calculator, add_empty_arrays(arrays, ndarray, shape, count)};
  std::size_t first = 0;
  try {
    const py::gil_scoped_release unlocked;
    for (; first < count; first += batch_capacity) {
      batch.size = std::min(batch_capacity, count - first);
      for (AxisArray &input : inputs) {
        input.read_next(std::span{batch.column(input.axis())}.first(batch.size));
      }
      if (do_modes_vary) {
        answerer.answer_mode_by_mode(batch, first);
      } else {
        answerer.answer_in_one_mode(batch, estimate, first);
      }
    }
  } catch (const KernelError &error) {
    throw InputError(place_text(sizes, first + error.index) + error.what());
  }
  return arrays;
}

} // namespace residency::python
