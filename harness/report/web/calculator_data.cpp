#include "report/web/calculator_data.hpp"

#include "analysis/predict_question.hpp"
#include "analysis/step_tables.hpp"
#include "hardware/constants.hpp"
#include "report/text/predict_output.hpp"
#include "util/text.hpp"

#include <numeric>

namespace residency::report {
namespace {

using analysis::Lookup;
using analysis::Variable;

constexpr std::array modes{Mode{}, Mode{64}, Mode{0, true}, Mode{64, true}};
constexpr int no_bound = -1;

/// A run with equal steps becomes [first, step, count].
Json packed(const std::vector<int> &numbers) {
  constexpr std::size_t shortest_run = 4;
  Json items = Json::array();
  for (std::size_t first = 0; first < numbers.size();) {
    std::size_t end = first + 2;
    while (end < numbers.size() &&
           numbers[end] - numbers[end - 1] == numbers[first + 1] - numbers[first]) {
      ++end;
    }
    if (end - first < shortest_run) {
      items.push_back(numbers[first++]);
    } else {
      items.push_back({numbers[first], numbers[first + 1] - numbers[first], end - first});
      first = end;
    }
  }
  return items;
}

/// The axes that the page has a field for on this target, with the most that a kernel can have.
std::map<const Axis *, int> fields_of(const Architecture &limits) {
  std::map<const Axis *, int> most{{block_axis, max_block_threads},
                                   {vgprs_axis, limits.vgprs_per_wave},
                                   {lds_axis, max_lds_bytes}};
  if (limits.agpr_file != AgprFile::none) {
    most[agprs_axis] = limits.vgprs_per_wave;
  }
  if (limits.sgprs_per_wave != 0) {
    most[sgprs_axis] = limits.sgprs_per_wave;
  }
  for (const Axis *setting : {barriers_axis, carveout_axis}) {
    if (setting->is_on(limits.target)) {
      most[setting] = setting->most;
    }
  }
  return most;
}

/// The variables that each resource's bound depends on. Past the most that a block can have, one
/// more value stands for all that cannot launch.
std::vector<Variable> variables_of(Resource resource, const Architecture &limits) {
  const std::map<const Axis *, int> fields = fields_of(limits);
  const auto field = [&](const Axis *axis, int stride = 0) {
    return Variable::of(*axis, axis->unset, fields.contains(axis) ? fields.at(axis) : axis->unset,
                        stride);
  };
  const Variable block = Variable::of(*block_axis, 1, limits.threads_per_block + 1,
                                      std::gcd(limits.wave_size, limits.threads_per_block));
  // A kernel that is given this many has no more, whichever file they are in.
  const auto set_allocated = [most = limits.vgprs_per_wave](Lookup &lookup, int vgprs) {
    lookup.request.kernel.vgprs = std::min(vgprs, most);
    lookup.request.kernel.agprs = std::max(0, vgprs - most);
  };
  switch (resource) {
  case Resource::vgprs:
    return {
        block,
        {"allocated_vgprs", 0,
         allocate(limits, {.vgprs = field(vgprs_axis).most, .agprs = field(agprs_axis).most}).vgprs,
         set_allocated}};
  case Resource::sgprs:
    return {block, field(sgprs_axis)};
  case Resource::lds:
    return {field(carveout_axis, 1),
            Variable::of(*lds_axis, 0, limits.most_lds_bytes().value_or(0) + 1)};
  case Resource::barriers:
    return {block, field(barriers_axis)};
  case Resource::waves:
    break;
  }
  return {block};
}

class CalculatorData {
public:
  void add(const Chip &chip) {
    const Architecture &record = chip.architecture;
    Json target{{"name", chip.name},
                {"target", record.target},
                {"vendor", name_of(record.vendor)},
                {"cus", chip.cus}};
    for (const Mode mode : std::span{modes}.first(record.has_modes ? modes.size() : 1)) {
      const Architecture limits = in_mode(record, mode);
      Json entry{{"name", mode_name(record, mode)},
                 {"label", text("wave{}, {}", limits.wave_size, name_of(limits.unit))},
                 {"unit", unit_for(limits)},
                 {"doubts", doubts_of(limits)}};
      if (chip.cus != 0) {
        entry["device"] = device_json(chip, limits, mode);
      }
      target["modes"].push_back(std::move(entry));
    }
    m_targets.push_back(std::move(target));
  }

  [[nodiscard]] Json json() const {
    Json tables = Json::array();
    for (const analysis::StepTable &table : m_tables.tables()) {
      tables.push_back(
          {table.variable, table.has_subtables ? 1 : 0, packed(table.ends), packed(table.entries)});
    }
    return {{"targets", m_targets},
            {"units", m_units},
            {"tables", tables},
            {"texts", m_tables.texts()}};
  }

private:
  /// Most targets share their constants with others.
  std::size_t unit_for(const Architecture &limits) {
    std::pair key{limits, fields_of(limits)};
    key.first.target.clear();
    key.first.doubts.clear();
    key.first.waves_per_engine_per_queue.reset();
    const std::size_t index = std::ranges::find(m_unit_keys, key) - m_unit_keys.begin();
    if (index == m_unit_keys.size()) {
      m_unit_keys.push_back(key);
      m_units.push_back(unit_json(limits));
    }
    return index;
  }

  /// A doubt is shown if the answer differs under its `unit`, or with its setting left `unset`.
  Json doubts_of(const Architecture &limits) {
    Json doubts = Json::array();
    for (const Doubt &doubt : limits.doubts) {
      doubts.push_back({{"note", m_tables.number_of(doubt.note)}});
      if (doubt.constant) {
        Architecture alternative = limits;
        set_value(alternative, *doubt.constant, doubt.alternative);
        doubts.back()["unit"] = unit_for(alternative);
      }
    }
    for (const auto &[axis, most] : fields_of(limits)) {
      if (axis->kind == AxisKind::setting) {
        doubts.push_back({{"note", m_tables.number_of(doubt_about(*axis))}, {"unset", axis->key}});
      }
    }
    return doubts;
  }

  template <class Answer> int table_of(const std::vector<Variable> &variables, Answer answer) {
    const auto of_kernel = [&](const Lookup &lookup) { return answer(lookup.request.kernel); };
    return m_tables.add(variables, of_kernel, {.request = {.kernel = {.block = 1}}});
  }

  Json resource_json(Resource resource, const Estimator &estimate) {
    const Architecture &limits = estimate.architecture();
    const std::vector<Variable> variables = variables_of(resource, limits);
    const auto bound = [&](const Kernel &kernel) {
      return estimate(kernel).bound(resource).value_or(no_bound);
    };
    const auto fewest = [&](const Kernel &kernel) { return estimate(kernel).blocks_per_cu_min; };
    const auto reason = [&](const Kernel &kernel) {
      return m_tables.number_of(estimate.why_unlaunchable(kernel));
    };
    const auto name = [&](const Kernel &kernel) {
      return m_tables.number_of(
          std::string{resource_name(resource, estimate(kernel), limits.vendor)});
    };
    const bool is_in_a_simd = resource == Resource::vgprs || resource == Resource::sgprs;
    // Only the bound of barriers goes by two names.
    const std::vector<Variable> named_by =
        variables_of(resource == Resource::barriers ? resource : Resource::waves, limits);
    return {
        {"key", name_of(resource)},
        {"bound", table_of(variables, bound)},
        {"fewest", is_in_a_simd ? Json(table_of(variables, fewest)) : Json()},
        {"reason",
         table_of(resource == Resource::lds ? std::vector{variables.back()} : variables, reason)},
        {"name", table_of(named_by, name)}};
  }

  Json unit_json(const Architecture &limits) {
    const Estimator estimate = Estimator::of_model({.architecture = limits}, {});
    const Vocabulary words = vocabulary_of(limits.vendor);
    const std::map<const Axis *, int> fields = fields_of(limits);
    const auto allocated = [&](int Allocation::*amount, const std::vector<Variable> &variables) {
      return table_of(variables,
                      [&](const Kernel &kernel) { return estimate(kernel).allocation.*amount; });
    };
    const Variable vgprs = Variable::of(*vgprs_axis, 0, limits.vgprs_per_wave, 1);
    const Variable agprs =
        Variable::of(*agprs_axis, 0, fields.contains(agprs_axis) ? limits.vgprs_per_wave : 0);
    const auto waves_of = [&](const Kernel &kernel) { return estimate(kernel).waves_per_block; };
    Json unit{
        {"name", name_of(limits.unit)},
        {"words", {{"wave", words.wave}, {"simd", words.simd}}},
        {"waveSize", limits.wave_size},
        {"simds", limits.simds_per_cu},
        {"slots", limits.simds_per_cu * limits.waves_per_simd},
        {"launchable",
         {{"block", limits.threads_per_block}, {"lds", limits.most_lds_bytes().value_or(0)}}},
        {"countsAgprsWithVgprs", limits.agpr_file == AgprFile::unified},
        {"allocated",
         {{"waves", table_of(variables_of(Resource::waves, limits), waves_of)},
          {"vgprs", allocated(&Allocation::vgprs, {vgprs, agprs})},
          {"sgprs", allocated(&Allocation::sgprs, {variables_of(Resource::sgprs, limits).back()})},
          {"lds",
           allocated(&Allocation::lds_bytes, {variables_of(Resource::lds, limits).back()})}}}};
    for (const auto &[axis, most] : fields) {
      const AxisWords named = axis->words(limits.vendor);
      unit["fields"][std::string{axis->key}] = {{"least", axis->least},
                                                {"most", most},
                                                {"unset", axis->unset},
                                                {"label", capitalised(named.label)},
                                                {"unit", named.unit}};
    }
    for (const Resource resource : all_resources) {
      if (resource != Resource::sgprs || fields.contains(sgprs_axis)) {
        unit["resources"].push_back(resource_json(resource, estimate));
      }
    }
    return unit;
  }

  Json device_json(const Chip &chip, const Architecture &limits, Mode mode) {
    const auto set_blocks = [](Lookup &lookup, int blocks) { lookup.blocks_per_cu = blocks; };
    const int slots = limits.simds_per_cu * limits.waves_per_simd;
    std::vector<Variable> variables{{"blocks_per_cu", 0, slots, set_blocks, 1}};
    if (limits.waves_per_engine_per_queue || chip.dealing.full_engine_stalls) {
      variables.insert(variables.begin(),
                       {variables_of(Resource::waves, limits).front(),
                        Variable::of(*streams_axis, 1, chip.hardware_queues, 1)});
    }
    const auto total_at = [&](const Lookup &lookup) {
      const int waves = divide_up(lookup.request.kernel.block, limits.wave_size);
      const Occupancy occupancy{.waves_per_block = waves,
                                .blocks_per_cu = std::min(lookup.blocks_per_cu, slots / waves)};
      return std::pair{analysis::device_total(chip, lookup.request, occupancy), waves};
    };
    const auto blocks = [&](const Lookup &lookup) {
      return total_at(lookup).first.on_these_streams.blocks;
    };
    const auto remarks = [&](const Lookup &lookup) {
      const auto [total, waves] = total_at(lookup);
      return m_tables.number_of(device_remarks(chip, total, waves));
    };
    const Lookup start{.request = {.kernel = {.block = 1, .mode = mode}}};
    return {{"blocks", m_tables.add(variables, blocks, start)},
            {"remarks", m_tables.add(variables, remarks, start)}};
  }

  analysis::StepTables m_tables;
  std::vector<std::pair<Architecture, std::map<const Axis *, int>>> m_unit_keys;
  Json m_units = Json::array();
  Json m_targets = Json::array();
};

} // namespace

Json calculator_data(std::span<const Chip> chips) {
  CalculatorData data;
  for (const Chip &chip : chips) {
    data.add(chip);
  }
  return data.json();
}

std::string mode_name(const Architecture &architecture, Mode mode) {
  const Architecture limits = in_mode(architecture, mode);
  return text("wave{}-{}", limits.wave_size, lower_case(name_of(limits.unit)));
}

} // namespace residency::report
