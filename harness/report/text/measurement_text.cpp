#include "report/text/measurement_text.hpp"

#include "analysis/score.hpp"
#include "report/text/descriptions.hpp"
#include "report/text/places_output.hpp"
#include "report/text/table.hpp"
#include "report/text/trace_text.hpp"
#include "util/text.hpp"

#include <set>

namespace residency::report {
namespace {

/// "0+8 on 68", for each mix of the two kernels' blocks, unless every CU had the same.
std::vector<std::string> mixes_text(const BesideCount &second) {
  std::vector<std::string> parts;
  parts.reserve(second.mixes.size());
  for (const Mix &mix : second.mixes) {
    parts.push_back(text("{}+{} on {}", mix.first_blocks, mix.second_blocks, mix.cus));
  }
  return parts.size() > 1 ? parts : std::vector<std::string>{};
}

/// The first kernel's blocks per CU, and the CUs that held both.
std::array<std::string, 2> first_kernel_cells(const Point &point, const DeviceIdentity &device) {
  if (point.beside() == nullptr) {
    return {};
  }
  const Locations *locations = point.locations();
  if (locations == nullptr) {
    return {decimal(1.0 * point.blocks() / cus_in(device, point.request.kernel.mode)), "-"};
  }
  return {span_text(locations->blocks_per_cu.min(), locations->blocks_per_cu.max()),
          std::to_string(point.beside()->cus_with_both())};
}

std::string notes_on(const Point &point, const Vocabulary &words) {
  const Totals *totals = point.totals();
  if (totals == nullptr) {
    return text("{}: {}", name_of(point.status()), point.reason());
  }
  std::vector<std::string> notes;
  if (const BesideCount *second = point.beside()) {
    notes = mixes_text(*second);
  } else if (!totals->saturated) {
    notes.emplace_back("unsaturated");
  }
  for (const Mark mark : totals->marks) {
    if (mark == Mark::varies && !totals->repeat_waves.empty()) {
      const auto [least, most] = std::ranges::minmax(totals->repeat_waves);
      notes.push_back(text("varies: {} {}s", span_text(least, most), words.wave));
    } else if (mark == Mark::absent_streams && point.census() != nullptr) {
      const int streams = point.request.streams;
      const auto absent = std::ranges::count(point.census()->waves_by_stream, 0);
      notes.push_back(text("{} of {} streams resident", streams - absent, streams));
    } else if (mark != Mark::no_locations) {
      notes.emplace_back(name_of(mark));
    }
  }
  return joined(notes);
}

std::string marked(const std::string &answer, const analysis::Judge &judge,
                   const std::optional<analysis::Trial> &trial, double blocks_per_cu) {
  constexpr auto signs = std::to_array<std::string_view>({" ", "~", "~", "~", "?", "!"});
  static_assert(signs.size() == names_of(analysis::Verdict{}).size());
  const analysis::Verdict verdict =
      trial ? judge.verdict(*trial, blocks_per_cu) : analysis::Verdict::exact;
  return text("{} {}", answer, signs.at(static_cast<std::size_t>(verdict)));
}

std::vector<std::string> row_of(const Point &point, const std::optional<analysis::Trial> &trial,
                                const analysis::Judge &judge, Vendor vendor) {
  std::string model;
  std::string limiter;
  if (const std::optional<Occupancy> occupancy = judge.model_of(point)) {
    const std::string range = span_text(occupancy->blocks_per_cu_min, occupancy->blocks_per_cu);
    model = marked(range, judge, trial, occupancy->blocks_per_cu);
    limiter = judge.limiter_text(point.request, *occupancy, vendor);
  }
  std::string runtime;
  if (const std::optional<int> blocks = point.runtime_blocks_per_cu) {
    runtime = marked(std::to_string(*blocks), judge, trial, *blocks);
  }
  const std::string waves = point.status() == Status::ok ? std::to_string(point.all_waves()) : "-";
  const auto [first, both] = first_kernel_cells(point, judge.device());
  std::vector<std::string> row = request_cells(point.request, vendor);
  row.insert(row.end(), {waves, first, measured_text(point, judge), model, runtime, both, limiter,
                         notes_on(point, vocabulary_of(vendor))});
  return row;
}

std::string agreement_sentence(std::string_view who, const analysis::Score &score) {
  if (score.answered() == 0) {
    return {};
  }
  std::string sentence = text("{} is exact on {} of {}", who, score.count(analysis::Verdict::exact),
                              counted(score.answered(), "point"));
  const auto add_if_any = [&](std::string_view how, int points) {
    if (points > 0) {
      sentence += text(", {} on {}", how, points);
    }
  };
  add_if_any("near (~)", score.count(analysis::Verdict::close) +
                             score.count(analysis::Verdict::placement) +
                             score.count(analysis::Verdict::unfilled));
  add_if_any("neither confirmed nor refuted (?)", score.count(analysis::Verdict::lower_bound));
  add_if_any("and wrong (!)", score.count(analysis::Verdict::wrong));
  return sentence + ".\n";
}

std::set<std::string> footnotes_of(const Result &result, const analysis::Judge &judge) {
  const DeviceIdentity &device = result.device;
  std::set<std::string> footnotes;
  for (const Point &point : result.points) {
    const Kernel &kernel = point.request.kernel;
    for (const std::string &doubt : judge.doubts_about(point)) {
      footnotes.insert(text("Uncertain: {}.\n", doubt));
    }
    if (point.has(Mark::no_locations)) {
      footnotes.insert(
          text("Some figures per {} are means: {}.\n", name_of(device.unit), point.reason()));
    } else if (point.request.probe == Probe::counter) {
      footnotes.insert("The counter gives only a total, so its figures are means.\n");
    }
    if (kernel.mode.cu_mode) {
      footnotes.insert("Rows in CU mode are per CU, not per WGP.\n");
    }
  }
  if (device.advertised.cus) {
    footnotes.insert(text("The runtime reports {}, but waves ran on {}.\n",
                          counted(*device.advertised.cus, name_of(device.unit)), device.cus));
  }
  if (!judge.has_record()) {
    const char *remedy =
        device.vendor == Vendor::other ? "" : " `residency characterise` can make one.";
    footnotes.insert(text("The model has no record for {}.{}\n", device.target, remedy));
  }
  return footnotes;
}

std::string traces_text(const Result &result, const analysis::Judge &judge) {
  std::string lines = headline(result) + '\n';
  for (const Point &point : result.points) {
    lines += '\n' + trace_text(point, judge);
  }
  return lines;
}

} // namespace

std::string measurement_text(const Result &result, const analysis::Judge &judge) {
  if (!result.points.empty() && std::ranges::all_of(result.points, &Point::trace)) {
    return traces_text(result, judge);
  }
  const Vendor vendor = result.device.vendor;
  const std::string waves = text("{}s", vocabulary_of(vendor).wave);
  const std::string found = result.origin == Origin::simulated ? "simulated" : "measured";
  std::vector<std::string> headings = request_headings(vendor);
  headings.insert(headings.end(),
                  {waves, "first", found, "model  ", "runtime  ", "both", "<limiter", "<notes"});
  Table one_kernel{headings};
  Table two_kernels{headings};
  const analysis::Trials trials = trials_of(result, judge);
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const Point &point = result.points[index];
    (point.request.beside ? two_kernels : one_kernel)
        .add(row_of(point, trials[index], judge, vendor));
  }
  const auto score_named = [&](std::string_view name) {
    return score_of(entrant_named(name, result, judge), trials, judge);
  };

  std::string lines = headline(result) + '\n';
  lines += text("{} are for the whole device; {} and predicted figures are blocks per {}.\n\n",
                capitalised(waves), found, name_of(result.device.unit));
  if (!one_kernel.empty() || two_kernels.empty()) {
    lines += one_kernel.plain() + '\n';
  }
  if (!two_kernels.empty()) {
    lines += wrapped(text(
        "With two kernels, \"first\" is the first one's blocks per {0}, and \"both\" the {0}s that "
        "held both. The {1} and predicted blocks are the second's, where the first held most. "
        "Notes "
        "give first+second blocks where {0}s differ.",
        name_of(result.device.unit), found));
    lines += '\n' + two_kernels.plain() + '\n';
  }
  lines += agreement_sentence("The model", score_named(calculators::the_model().name));
  lines += agreement_sentence("The runtime", score_named(analysis::runtime_name));
  lines += refusals_sentence(result);
  lines += constants_sentence(result, judge);
  return lines + joined(footnotes_of(result, judge), "") + places_text(result);
}

} // namespace residency::report
