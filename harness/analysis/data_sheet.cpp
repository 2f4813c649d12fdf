#include "analysis/data_sheet.hpp"

#include "analysis/characterise/characterisation.hpp"
#include "hardware/constants.hpp"
#include "util/error.hpp"

namespace residency::analysis {
namespace {

/// A fit takes a while, and a cluster's results are mostly alike, so only the largest few get one.
std::vector<Characterisation> fits_of(const DeviceResults &device) {
  constexpr std::size_t most_fits = 3;
  constexpr std::size_t most_points = 20'000;
  std::vector<const Result *> results;
  for (const JudgedResult &run : device.runs) {
    if (run.result->origin != Origin::imported && run.result->points.size() <= most_points) {
      results.push_back(run.result);
    }
  }
  std::ranges::stable_sort(results, std::greater{},
                           [](const Result *result) { return result->points.size(); });
  std::vector<Characterisation> fits;
  for (const Result *result : std::span{results}.first(std::min(most_fits, results.size()))) {
    try {
      fits.push_back(characterise(*result));
    } catch (const InputError &) { // NOLINT(bugprone-empty-catch): it has nothing to fit.
    }
  }
  return fits;
}

/// A contradiction is never hidden by another result that did not meet it.
int firmness_of(const Finding &finding) {
  constexpr auto rising =
      std::array{Confidence::assumed, Confidence::not_limiting, Confidence::ambiguous,
                 Confidence::unique, Confidence::contradictory};
  return static_cast<int>(std::ranges::find(rising, finding.confidence) - rising.begin());
}

void add_fit(const Characterisation &found, ConstantEvidence &evidence) {
  const std::vector<Finding> &findings = found.fit.findings;
  const auto finding = std::ranges::find(findings, evidence.constant, &Finding::constant);
  if (finding == findings.end() ||
      (evidence.fitted && firmness_of(*evidence.fitted) >= firmness_of(*finding))) {
    return;
  }
  evidence.fitted = *finding;
  const auto built_in = found.built_in.find(evidence.constant);
  evidence.is_ruled_out = built_in != found.built_in.end() && built_in->second.is_ruled_out;
}

Constant limit_of(Resource resource) {
  constexpr std::array limits{Constant::waves_per_simd, Constant::vgprs_per_simd,
                              Constant::sgprs_per_simd, Constant::lds_per_cu,
                              Constant::barriers_per_cu};
  static_assert(limits.size() == all_resources.size());
  return limits.at(static_cast<std::size_t>(resource));
}

std::map<Constant, int> points_at_each_limit(const DeviceResults &device) {
  std::map<Constant, int> points;
  for (const JudgedResult &run : device.runs) {
    for (const Point &point : run.result->points) {
      const std::optional<Trial> trial = run.judge.trial_of(point);
      if (!trial || !trial->model || !point.saturated() || point.request.beside ||
          has_settings(point.request)) {
        continue;
      }
      if (is_held_by_queues(trial->seen, run.judge.chip())) {
        ++points[Constant::waves_per_engine_per_queue];
      } else if (run.judge.verdict(*trial, trial->model->blocks_per_cu) <= Verdict::close) {
        // Where limits tie, the point confirms none of them by itself.
        const std::vector<Resource> limiters = trial->model->limiters();
        points[limit_of(limiters.front())] += limiters.size() == 1 ? 1 : 0;
      }
    }
  }
  return points;
}

/// The size that a granule or a reserve belongs to. Any other constant stands by itself.
Constant pool_of(Constant constant) {
  switch (constant) {
  case Constant::vgpr_granule:
    return Constant::vgprs_per_simd;
  case Constant::sgpr_granule:
  case Constant::sgpr_reserve:
    return Constant::sgprs_per_simd;
  case Constant::lds_granule:
  case Constant::lds_reserve:
    return Constant::lds_per_cu;
  default:
    return constant;
  }
}

bool is_worth_a_row(const ConstantEvidence &evidence, const Architecture &record) {
  const Constant constant = evidence.constant;
  const bool is_about_a_kernel =
      constant == Constant::vgprs_per_wave || constant == Constant::sgprs_per_wave;
  const bool applies = value_of(record, pool_of(constant)) && value_of(record, constant) != 0;
  return evidence.is_ruled_out || (applies && !is_about_a_kernel);
}

} // namespace

DataSheet data_sheet_of(const DeviceResults &device) {
  const Judge &judge = device.runs.front().judge;
  const std::vector<Characterisation> fits = fits_of(device);
  std::map<Constant, int> points = points_at_each_limit(device);
  DataSheet sheet;
  if (!judge.has_record() && fits.empty()) {
    return sheet;
  }
  const Architecture &record =
      judge.has_record() ? judge.chip().architecture : fits.front().fit.chip.architecture;
  for (int number = 0; number <= static_cast<int>(Constant::waves_per_engine_per_queue); ++number) {
    const auto constant = static_cast<Constant>(number);
    ConstantEvidence evidence{.constant = constant,
                              .model_value =
                                  judge.has_record() ? value_of(record, constant) : std::nullopt,
                              .points_at_limit = points[constant]};
    for (const Characterisation &found : fits) {
      add_fit(found, evidence);
    }
    const auto doubt = std::ranges::find(record.doubts, constant, &Doubt::constant);
    evidence.doubt = doubt != record.doubts.end() ? doubt->note : "";
    if (is_worth_a_row(evidence, record)) {
      sheet.constants.push_back(std::move(evidence));
    }
  }
  if (!fits.empty()) {
    sheet.runtime_contradictions = fits.front().runtime_contradictions;
  }
  return sheet;
}

} // namespace residency::analysis
