// residency._core. The package in residency/ gives it signatures, docstrings and Python's types.

#include "binary/scan.hpp"
#include "hardware/catalogue.hpp"
#include "model/batch.hpp"
#include "python/exam.hpp"
#include "python/many_kernels.hpp"
#include "python/point_columns.hpp"
#include "python/question.hpp"
#include "report/text/inspection_data.hpp"
#include "result/architecture_file.hpp"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <filesystem>

namespace residency::python {
namespace {

using Paths = std::vector<std::string>;

/// Paths and names from files need not be UTF-8.
py::str decoded(std::string_view bytes) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given.
  PyObject *words = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape");
  if (words == nullptr) {
    throw py::error_already_set();
  }
  return py::reinterpret_steal<py::str>(words);
}

template <class Work> auto without_lock(Work work) {
  const py::gil_scoped_release unlocked;
  return work();
}

std::optional<Chip> chip_of(const Gpu *gpu) {
  return gpu != nullptr ? std::optional{gpu->chip()} : std::nullopt;
}

void bind_errors(py::module_ &module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    const auto raise = [](const std::exception &error) {
      PyErr_SetObject(PyExc_ValueError, decoded(printable_lines(error.what())).ptr());
    };
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const InputError &error) {
      raise(error);
    } catch (const std::filesystem::filesystem_error &error) {
      raise(error);
    }
  });
  const py::tuple bases = py::make_tuple(py::handle{PyExc_ValueError}, py::handle{PyExc_TypeError});
  py::register_local_exception<ArgumentError>(module, "ArgumentError", bases).doc() =
      "An unknown keyword, or a value of the wrong type. It is a ValueError and a TypeError.";
}

void bind_tables(py::module_ &module) {
  py::list axes;
  for (const Axis &axis : all_axes) {
    axes.append(py::make_tuple(axis.key, axis.nvidia ? axis.nvidia->heading : axis.key, axis.help,
                               axis.kind == AxisKind::setting, axis.is_switch));
  }
  py::dict limiter_bits;
  for (const Resource resource : all_resources) {
    limiter_bits[decoded(name_of(resource))] = limiter_bit(resource);
  }
  module.attr("AXES") = axes;
  module.attr("LIMITER_BITS") = limiter_bits;
  module.attr("MOST_PER_CU") = max_block_threads;
  module.attr("VERSION") = RESIDENCY_VERSION;
  module.def("target_names", target_names);
  module.def("device_names", device_names);
}

py::tuple ask(std::shared_ptr<Gpu> gpu, const py::dict &axes, py::handle calculator,
              py::handle waves_per_simd, py::handle blocks_per_cu, py::handle block_range,
              bool wants_limits) {
  Question question{
      std::move(gpu), axes, {calculator, waves_per_simd, blocks_per_cu, block_range, wants_limits}};
  const Occupancy occupancy = question.occupancy();
  return py::make_tuple(std::move(question), occupancy.launchable(), occupancy.blocks_per_cu,
                        occupancy.blocks_per_cu_min, occupancy.waves_per_cu(),
                        occupancy.waves_per_simd(), limiter_names(occupancy));
}

void bind_predictions(py::module_ &module) {
  py::class_<Gpu, std::shared_ptr<Gpu>>(module, "Gpu", "A GPU's constants, from read_architecture.")
      .def("__repr__", [](const Gpu &gpu) { return decoded(text("<Gpu {}>", gpu.chip().name)); });
  module.def("gpu_named",
             [](std::string_view name) { return std::make_shared<Gpu>(chip_named(name)); });
  module.def("read_gpu", [](const std::string &path) {
    return std::make_shared<Gpu>(read_chip(parse_architecture_file(path).root()));
  });
  py::class_<Question>(module, "Question")
      .def("answer_json", &Question::answer_json)
      .def("answer_text", &Question::answer_text);
  module.def("ask", ask);
  module.def("answer_many", [](const Gpu &gpu, py::handle calculator, const py::dict &axes,
                               const py::tuple &shape, py::handle ndarray) {
    return answer_many(gpu, calculator_in(calculator), axes, shape, ndarray);
  });
}

py::str inspection_json(const Paths &paths, std::string target, std::string name_pattern,
                        py::handle block, py::handle lds, const Gpu *constants) {
  const analysis::InspectOptions options{
      .target = std::move(target),
      .name_pattern = std::move(name_pattern),
      .launch = {.block = optional_number_in(block, block_axis->key, range_of(*block_axis)),
                 .dynamic_lds_bytes = optional_number_in(lds, lds_axis->key, range_of(*lds_axis))},
      .constants = chip_of(constants)};
  std::string json;
  without_lock([&] {
    const analysis::Inspection inspection = inspect(binary::scan_binaries(paths), paths, options);
    report::write_inspection_json(inspection, nullptr,
                                  [&](std::string_view piece) { json += piece; });
  });
  return decoded(json);
}

py::list load_columns(const Paths &paths) {
  py::list columns;
  for (const PointColumn &column :
       without_lock([&] { return columns_of(each_file_once(read_results(paths))); })) {
    const auto cells = std::as_bytes(std::span{column.cells});
    py::list words;
    for (const std::string &word : column.words) {
      words.append(word.empty() ? py::object{py::none{}} : decoded(word));
    }
    const py::bytes copy{reinterpret_cast<const char *>(cells.data()), cells.size()};
    columns.append(py::make_tuple(column.name, name_of(column.kind), copy, words));
  }
  return columns;
}

/// The device, the target, and then each axis, which is None for a setting that is unset.
py::list items_of(const Exam &exam) {
  py::list items;
  for (const auto &[device, target, key] : exam.items()) {
    py::list item;
    item.append(decoded(device));
    item.append(decoded(target));
    for (std::size_t index = 0; index < key.size(); ++index) {
      const Axis &axis = all_axes.at(index);
      if (axis.is_switch) {
        item.append(key.at(index) != 0);
      } else if (axis.kind == AxisKind::setting && key.at(index) == axis.unset) {
        item.append(py::none{});
      } else {
        item.append(key.at(index));
      }
    }
    items.append(item);
  }
  return items;
}

py::tuple parts_of(const Marking &marking) {
  py::list details;
  for (const Marking::MissDetail &miss : marking.misses) {
    using namespace py::literals;
    details.append(py::dict{"device"_a = decoded(miss.device), "target"_a = decoded(miss.target),
                            "measured_blocks_per_cu"_a = miss.measured_blocks_per_cu,
                            "predicted_blocks_per_cu"_a = miss.predicted_blocks_per_cu,
                            "model_is_wrong"_a = miss.is_model_wrong});
  }
  return py::make_tuple(decoded(marking.json), details, decoded(marking.text), marking.has_passed);
}

void bind_exam(py::module_ &module) {
  const auto open = [](const Paths &paths, const Gpu *constants) {
    return without_lock([&] { return Exam{paths, chip_of(constants)}; });
  };
  const auto mark = [](const Exam &exam, const std::string &name,
                       const std::vector<std::optional<double>> &answers, bool are_waves) {
    const Exam::Counted counted = are_waves ? Exam::Counted::waves : Exam::Counted::blocks;
    return parts_of(without_lock([&] { return exam.mark(name, answers, counted); }));
  };
  const auto mark_built_in = [](const Exam &exam, const std::string &name) {
    return parts_of(without_lock([&] { return exam.mark_built_in(name); }));
  };
  py::class_<Exam>(module, "Exam")
      .def(py::init(open))
      .def("items", items_of)
      .def("mark", mark)
      .def("mark_built_in", mark_built_in);
}

} // namespace
} // namespace residency::python

PYBIND11_MODULE(_core, module) {
  using namespace residency::python;
  bind_errors(module);
  bind_tables(module);
  bind_predictions(module);
  bind_exam(module);
  module.def("inspection_json", inspection_json);
  module.def("load_columns", load_columns);
}
