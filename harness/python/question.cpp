#include "python/question.hpp"

#include "report/text/predict_output.hpp"

namespace residency::python {
namespace {

constexpr int most_wanted = 1024;

[[noreturn]] void reject_pair(std::string_view keyword, std::string_view other) {
  throw InputError(text("{} cannot be used with {}", keyword, other));
}

void read_block_range(py::handle range, analysis::PredictQuestion &question) {
  if (question.kernel.block != 0) {
    reject_pair("block_range", block_axis->key);
  }
  const bool is_sequence = py::isinstance<py::tuple>(range) || py::isinstance<py::list>(range);
  if (!is_sequence || py::len(range) != 2) {
    throw ArgumentError("block_range takes a pair: the least and the most threads");
  }
  const auto ends = py::reinterpret_borrow<py::sequence>(range);
  question.least_block = whole_number_in(py::object{ends[0]}, "block_range", range_of(*block_axis));
  question.most_block =
      whole_number_in(py::object{ends[1]}, "block_range", {question.least_block, block_axis->most});
}

/// A budget is the most of each pressure that a kernel can have, beside its AGPRs.
void require_room_for_budget(const analysis::PredictQuestion &question, const AxisArguments &axes) {
  if (question.wanted_waves_per_simd && question.wanted_blocks_per_cu) {
    reject_pair("waves_per_simd", "blocks_per_cu");
  }
  for (const Axis *axis : pressure_axes) {
    if (axis != agprs_axis && axes[*axis].value) {
      reject_pair(question.wanted_waves_per_simd ? "waves_per_simd" : "blocks_per_cu",
                  axes[*axis].keyword);
    }
  }
}

bool wants_budget(const analysis::PredictQuestion &question) {
  return question.wanted_waves_per_simd || question.wanted_blocks_per_cu;
}

} // namespace

Question::Question(std::shared_ptr<const Gpu> gpu, const py::dict &axes,
                   const PredictOptions &options)
    : m_gpu(std::move(gpu)) {
  const AxisArguments arguments{
      axes, {"calculator", "waves_per_simd", "blocks_per_cu", "block_range", "limits"}};
  Request request;
  for (const Axis &axis : all_axes) {
    if (const std::optional<int> value = arguments.number(axis)) {
      request = axis.with(request, *value);
    }
  }
  m_question = about(std::move(m_question), request);
  m_question.calculator = &calculator_in(options.calculator);
  m_question.wants_limits = options.wants_limits;
  m_question.wanted_waves_per_simd =
      optional_fraction_in(options.waves_per_simd, "waves_per_simd", most_wanted);
  m_question.wanted_blocks_per_cu =
      optional_number_in(options.blocks_per_cu, "blocks_per_cu", {1, most_wanted});
  if (!options.block_range.is_none()) {
    read_block_range(options.block_range, m_question);
  }
  if (wants_budget(m_question)) {
    require_room_for_budget(m_question, arguments);
  }
  m_occupancy = find_occupancy();
}

analysis::PredictQuestion Question::with_chip() const {
  analysis::PredictQuestion question = m_question;
  question.chip = m_gpu->chip();
  return question;
}

Occupancy Question::find_occupancy() const {
  const Kernel &kernel = m_question.kernel;
  const bool is_kernel_given = kernel.block != 0 && !wants_budget(m_question);
  if (is_kernel_given) {
    const Estimator &estimate = m_gpu->estimator(*m_question.calculator, kernel.mode);
    require_possible(estimate.architecture(), kernel);
    if (const Occupancy occupancy = estimate(kernel); estimate.is_an_answer(occupancy)) {
      return occupancy;
    }
  }
  return answer_to(with_chip()).prediction.occupancy;
}

std::string Question::answer_json() const {
  const analysis::PredictQuestion question = with_chip();
  return compact_json(report::predict_json(question, answer_to(question)));
}

std::string Question::answer_text() const {
  const analysis::PredictQuestion question = with_chip();
  return report::predict_text(question, answer_to(question));
}

} // namespace residency::python
