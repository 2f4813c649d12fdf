#include "python/exam.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/score_tables.hpp"
#include "report/text/validation_output.hpp"

namespace residency::python {
namespace {

using Section = analysis::Validation::Section;

double measured_blocks_per_cu(const Point &point, const analysis::Judge &judge) {
  const std::optional<analysis::Trial> trial = judge.trial_of(point);
  if (!trial || trial->seen.waves == 0) {
    return 0;
  }
  const analysis::Evidence &seen = trial->seen;
  const double mean_blocks = static_cast<double>(seen.waves) / seen.waves_per_block / seen.cus;
  return seen.blocks_per_cu ? seen.blocks_per_cu->most : mean_blocks;
}

bool is_model_wrong(const Point &point, const analysis::Judge &judge) {
  const std::optional<analysis::Claim> claim = judge.claim(calculators::the_model(), point);
  return claim && judge.verdict(point, *claim) == analysis::Verdict::wrong;
}

void add_misses(Marking &marking, const Section &section) {
  const Result &result = section.named->result;
  for (const analysis::MissGroup &group : section.card.groups) {
    for (const analysis::Miss &miss : group.misses) {
      const Point &point = result.points[miss.point];
      marking.misses.push_back({result.device.name, result.device.target,
                                measured_blocks_per_cu(point, section.judge),
                                miss.claimed_blocks_per_cu, is_model_wrong(point, section.judge)});
    }
  }
  if (!section.card.groups.empty()) {
    marking.text +=
        text("\n{}\n{}", report::headline(result),
             report::misses_table(section.card.groups, result, section.judge).plain("  "));
  }
}

Marking marking_of(const analysis::Validation &validation) {
  Marking marking{.text = report::scoreboard(validation.totals).plain(),
                  .has_passed = validation.first_failure() == nullptr};
  report::write_validation_json(validation, [&](std::string_view piece) { marking.json += piece; });
  for (const Section &section : validation.sections) {
    add_misses(marking, section);
  }
  if (const std::string note = report::versions_note(validation.totals); !note.empty()) {
    marking.text += '\n' + wrapped(note);
  }
  if (validation.has_simulated()) {
    marking.text += text("\n{}\n", report::no_evidence);
  }
  return marking;
}

/// The judge calls any user's answers "predictions".
void rename_entrant(analysis::Validation &validation, const std::string &name) {
  validation.totals.front().name = name;
  for (Section &section : validation.sections) {
    for (analysis::MissGroup &group : section.card.groups) {
      group.entrant = name;
    }
  }
}

} // namespace

Exam::Exam(const std::vector<std::string> &paths, std::optional<Chip> constants)
    : m_results(each_file_once(read_results(paths))), m_constants(std::move(constants)) {
  std::map<Item, std::size_t> indices;
  const auto index_of = [&](const DeviceIdentity &device, const Request &request) {
    const Item item{device.name, device.target, key_of(device, streams_axis->unset_in(request))};
    const auto [entry, is_new] = indices.try_emplace(item, m_items.size());
    if (is_new) {
      m_items.push_back(item);
    }
    return entry->second;
  };
  for (const auto &[path, result] : m_results) {
    auto &item_of_point = m_item_of_point.emplace_back();
    for (const Point &point : result.points) {
      const bool is_asked = point.can_judge() && !point.request.beside; // An item is one kernel.
      item_of_point.push_back(is_asked ? std::optional{index_of(result.device, point.request)}
                                       : std::nullopt);
    }
  }
}

Marking Exam::mark(const std::string &name, const std::vector<std::optional<double>> &answers,
                   Counted counted) const {
  analysis::Predictions predictions;
  for (std::size_t index = 0; index < m_results.size(); ++index) {
    const Result &result = m_results[index].result;
    analysis::PredictedBlocks &blocks = predictions.by_result.emplace_back(result.points.size());
    for (std::size_t point = 0; point < blocks.size(); ++point) {
      const std::optional<std::size_t> item = m_item_of_point[index][point];
      const std::optional<double> answer = item ? answers.at(*item) : std::nullopt;
      const Kernel &kernel = result.points[point].request.kernel;
      const int per_block = counted == Counted::waves ? waves_per_block(result.device, kernel) : 1;
      blocks[point] = answer ? std::optional{*answer / per_block} : std::nullopt;
    }
  }
  analysis::Validation validation =
      analysis::validate(m_results, {.predictions = std::move(predictions)}, m_constants);
  rename_entrant(validation, name);
  return marking_of(validation);
}

Marking Exam::mark_built_in(const std::string &name) const {
  return marking_of(analysis::validate(m_results, {.calculators = {name}}, m_constants));
}

} // namespace residency::python
