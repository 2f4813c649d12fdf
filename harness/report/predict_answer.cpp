#include "report/predict_answer.hpp"

#include "report/prediction_output.hpp"
#include "report/table.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency {
namespace {

/// Each part of the answer adds itself in both forms, so that they cannot drift apart.
class Answer {
public:
  Answer(const PredictQuestion &question, Estimator estimator)
      : m_question(question), m_estimate(std::move(estimator)), m_kernel(question.kernel) {
    const Architecture &limits = m_estimate.architecture();
    const bool block_is_open = m_kernel.block == 0;
    const bool is_inverse = question.wanted_blocks_per_cu || question.wanted_waves_per_simd;
    if (block_is_open) {
      // One wave for each SIMD makes a block the same as a wave per SIMD.
      m_kernel.block = std::min(limits.simds_per_cu * limits.wave_size, limits.threads_per_block);
      require_possible(limits, m_kernel);
    }
    const Kernel ladder_kernel = m_kernel;
    if (block_is_open && !is_inverse) {
      add_block_sizes();
    }
    if (is_inverse) {
      add_budget();
    }
    add_prediction();
    if (question.chip.cus != 0) {
      add_device();
    }
    if (question.wants_limits) {
      add_ladder(ladder_kernel);
    }
  }

  [[nodiscard]] std::string as_text() const {
    const Architecture &limits = m_estimate.architecture();
    const std::string &name = m_question.chip.name;
    return text("{}{}{}: each {} has {} SIMDs of {} wave{} slots, and {} bytes of LDS.\n\n{}", name,
                name == limits.target ? "" : text(" ({})", limits.target),
                m_estimate.is_model() ? "" : text(", by {}", m_question.calculator->name),
                name_of(limits.unit), limits.simds_per_cu, limits.waves_per_simd, limits.wave_size,
                limits.lds_per_cu, m_text);
  }
  [[nodiscard]] std::string as_json() const {
    Json json = m_prediction;
    json.update(m_details);
    return indented_json(json);
  }

private:
  void add_block_sizes() {
    const int most = std::min(m_question.most_block, m_estimate.architecture().threads_per_block);
    const std::vector<int> sizes = block_sizes_between(m_estimate, m_question.least_block,
                                                       std::max(most, m_question.least_block));
    std::vector<int> best = best_block_sizes(m_estimate, m_kernel, sizes);
    Table table{{"block", "blocks", "waves per SIMD", "<limiter", "<"}};
    std::vector<double> waves;
    for (const int size : sizes) {
      m_kernel.block = size;
      const Occupancy occupancy = m_estimate(m_kernel);
      waves.push_back(occupancy.waves_per_simd());
      table.add({std::to_string(size),
                 span_text(occupancy.blocks_per_cu_min, occupancy.blocks_per_cu),
                 decimal(waves.back()), joined(limiter_names(occupancy), "+"),
                 std::ranges::count(best, size) != 0 ? "best" : ""});
      m_details["block_sizes"].push_back({{"block", size},
                                          {"blocks_per_cu", occupancy.blocks_per_cu},
                                          {"blocks_per_cu_min", occupancy.blocks_per_cu_min},
                                          {"waves_per_simd", waves.back()}});
    }
    m_kernel.block = best.empty() ? sizes.front() : best.front();
    std::ranges::sort(best);
    m_details["recommended_blocks"] = best;
    m_text += text("{}\nThese give {} to {} waves per SIMD. Recommended: {}.\n\n",
                   table.plain("  "), decimal(std::ranges::min(waves)),
                   decimal(std::ranges::max(waves)), best.empty() ? "none" : joined(best));
  }

  void add_budget() {
    const int blocks = m_question.wanted_blocks_per_cu.value_or(
        blocks_for(m_estimate, m_kernel, m_question.wanted_waves_per_simd.value_or(1)));
    const auto budget = budget_for(m_estimate, m_kernel, blocks);
    if (!budget) {
      const Occupancy best = m_estimate({.block = m_kernel.block});
      throw InputError(
          text("no kernel reaches that with blocks of {} threads on {}: the most is {} ({} "
               "waves per SIMD), limited by {}",
               m_kernel.block, m_question.chip.name, counted(best.blocks_per_cu, "block"),
               decimal(best.waves_per_simd()), joined(limiter_names(best), " and ")));
    }
    m_kernel = *budget;
    const bool nvidia = m_estimate.architecture().vendor == Vendor::nvidia;
    const std::string bounds = text("__launch_bounds__({}, {})", m_kernel.block,
                                    launch_bound_for(m_estimate, m_kernel, blocks));
    m_details["budget"] = budget_json(m_kernel);
    m_details["launch_bounds"] = bounds;
    m_text +=
        text("The budget for {}: {} VGPRs{}{} and {} bytes of LDS.\nWrite {}. {}\n\n",
             counted(blocks, "block"), m_kernel.vgprs,
             m_kernel.agprs > 0 ? text(" beside {} AGPRs", m_kernel.agprs) : "",
             nvidia ? "" : text(", {} SGPRs", m_kernel.sgprs), m_kernel.lds_bytes, bounds,
             nvidia ? "Its second argument is blocks per SM."
                    : "On AMD its second argument is waves per SIMD, not blocks.\nThat holds the "
                      "compiler to the VGPRs only, so check the rest with `residency inspect`.");
  }

  static Json budget_json(const Kernel &budget) {
    return {{"vgprs", budget.vgprs},
            {"agprs", budget.agprs},
            {"sgprs", budget.sgprs},
            {"lds", budget.lds_bytes}};
  }

  void add_prediction() {
    const Prediction prediction = prediction_for(m_estimate, m_kernel);
    const Occupancy &occupancy = prediction.occupancy;
    m_prediction = prediction_json(prediction);
    m_prediction["calculator"] = m_question.calculator->name;
    m_prediction["allocated"] = {{"vgprs", occupancy.allocation.vgprs},
                                 {"sgprs", occupancy.allocation.sgprs},
                                 {"lds", occupancy.allocation.lds_bytes}};
    for (const Resource resource : all_resources) {
      const int bound = occupancy.bound(resource);
      m_prediction["bounds"][std::string{name_of(resource)}] =
          bound == unlimited ? Json() : Json(bound);
    }
    m_text += text("With {} threads per block, {}", m_kernel.block, prediction_text(prediction));
    if (m_question.calculator->name == "llvm-22") {
      m_prediction["compiler_waves_per_simd"] = compiler_waves_per_simd(occupancy);
      m_text +=
          text("The compiler prints an occupancy of {}.\n", compiler_waves_per_simd(occupancy));
    }
  }

  void add_device() {
    Chip chip = m_question.chip;
    if (!m_estimate.is_model()) {
      chip.architecture.waves_per_engine_per_queue = 0; // Only the model knows of it.
    }
    const Occupancy occupancy = m_estimate(m_kernel);
    const DeviceOccupancy whole = on_device(chip, occupancy, m_kernel.mode, m_question.streams);
    const int waves = occupancy.waves_per_block;
    const bool limit_is_unknown =
        chip.architecture.waves_per_engine_per_queue != 0 && chip.engines == 0;
    m_details["device"] = {
        {"name", chip.name},
        {"cus", chip.cus},
        {"streams", m_question.streams},
        {"blocks", whole.blocks},
        {"blocks_min", whole.blocks_min},
        {"waves", whole.blocks * waves},
        {"queue_limited", limit_is_unknown ? Json() : Json(whole.queue_limited)}};
    m_text += text("Whole device, on {}: {} blocks, {} waves.\n",
                   counted(m_question.streams, "stream"), span_text(whole.blocks_min, whole.blocks),
                   span_text(1LL * whole.blocks_min * waves, 1LL * whole.blocks * waves));
    if (whole.queue_limited) {
      m_text +=
          text("A queue runs at most {} waves per engine. {} streams reach {} waves.\n",
               chip.architecture.waves_per_engine_per_queue, chip.hardware_queues,
               on_device(chip, occupancy, m_kernel.mode, chip.hardware_queues).blocks * waves);
    } else if (limit_is_unknown) {
      m_text += "Its number of engines is not known, so that leaves out the queue limit.\n";
    }
  }

  void add_ladder(const Kernel &kernel) {
    Table table{{"blocks", "waves per SIMD", "most VGPRs", "most SGPRs", "most LDS"}};
    m_details["limits"] = Json::array();
    for (const Kernel &budget : ladder_of(m_estimate, kernel)) {
      const Occupancy occupancy = m_estimate(budget);
      table.add({std::to_string(occupancy.blocks_per_cu), decimal(occupancy.waves_per_simd()),
                 std::to_string(budget.vgprs),
                 budget.sgprs == 0 ? "" : std::to_string(budget.sgprs),
                 std::to_string(budget.lds_bytes)});
      Json rung{{"block", kernel.block},
                {"blocks_per_cu", occupancy.blocks_per_cu},
                {"waves_per_simd", occupancy.waves_per_simd()}};
      rung.update(budget_json(budget));
      m_details["limits"].push_back(rung);
    }
    m_text += text("\nLimits for blocks of {} threads:\n{}", kernel.block, table.plain("  "));
  }

  PredictQuestion m_question;
  Estimator m_estimate;
  Kernel m_kernel;
  std::string m_text;
  Json m_prediction;
  Json m_details = Json::object();
};

} // namespace

std::string predict_answer(const PredictQuestion &question, bool as_json) {
  const auto estimator = Estimator::of(*question.calculator, question.chip, question.kernel.mode);
  if (!estimator) {
    throw InputError(text("{} does not cover {}, so it has no answer", question.calculator->name,
                          question.chip.architecture.target));
  }
  if (question.kernel.block != 0) {
    require_possible(estimator->architecture(), question.kernel);
  }
  const Answer answer{question, *estimator};
  return as_json ? answer.as_json() : answer.as_text();
}

} // namespace residency
