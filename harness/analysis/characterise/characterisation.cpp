#include "analysis/characterise/characterisation.hpp"

#include "analysis/score.hpp"
#include "hardware/constants.hpp"
#include "model/device_fill.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

std::vector<std::string> runtime_contradictions(const Result &result, const Fit &fit) {
  const Architecture &architecture = fit.chip.architecture;
  const Advertised &advertised = result.device.advertised;
  const Vocabulary words = vocabulary_of(result.device.vendor);
  const std::string_view unit = name_of(result.device.unit);
  std::vector<std::string> sentences;
  // The runtime's figure is the constant times `scale`.
  const auto compare = [&](int claimed, Constant constant, int scale, const std::string &what) {
    const Finding &finding = fit.finding(constant);
    if (claimed == 0 || !finding.value || claimed == *finding.value * scale) {
      return;
    }
    const bool could_be_right =
        finding.confidence == Confidence::contradictory ||
        (finding.may_be_higher && claimed > *finding.value * scale) ||
        (claimed % scale == 0 && finding.candidates.contains(claimed / scale));
    if (!could_be_right) {
      sentences.push_back(text("It advertises {} {}, and the points show {}{}.", claimed, what,
                               finding.may_be_higher ? "at least " : "", *finding.value * scale));
    }
  };
  compare(advertised.waves_per_cu, Constant::waves_per_simd, architecture.simds_per_cu,
          text("{}s per {}", words.wave, unit));
  compare(advertised.threads_per_block, Constant::threads_per_block, 1, "threads per block");
  compare(advertised.lds_per_cu, Constant::lds_per_cu, 1,
          text("bytes of {} per {}", words.lds, unit));
  compare(advertised.lds_per_block, Constant::lds_per_block, 1,
          text("bytes of {} per block", words.lds));
  compare(result.device.hardware_queues, Constant::hardware_queues, 1, "hardware queues");

  if (const int cus = advertised.cus.value_or(result.device.cus); cus != fit.chip.cus) {
    sentences.push_back(
        text("It advertises {} {}s, and {}s ran on {}.", cus, unit, words.wave, fit.chip.cus));
  }
  const Score runtime = score_of(runtime_name, result, Judge{result, fit.chip});
  if (runtime.count(Verdict::wrong) > 0) {
    sentences.push_back(text("Its occupancy call is wrong on {} of {}.",
                             runtime.count(Verdict::wrong), counted(runtime.answered(), "point")));
  }
  return sentences;
}

std::optional<Resource> resource_limited_by(Constant constant) {
  switch (constant) {
  case Constant::vgprs_per_simd:
    return Resource::vgprs;
  case Constant::sgprs_per_simd:
    return Resource::sgprs;
  case Constant::lds_per_cu:
    return Resource::lds;
  case Constant::barriers_per_cu:
    return Resource::barriers;
  default:
    return std::nullopt;
  }
}

bool goes_past(const Sample &seen, Constant limit, const Chip &reference) {
  if (limit == Constant::waves_per_engine_per_queue) {
    const std::optional<int> blocks =
        blocks_per_engine(reference, seen.waves_per_block, seen.request);
    const bool has_locations = seen.blocks_per_cu && seen.waves_per_engine;
    return blocks && has_locations && seen.waves_per_engine->most > *blocks * seen.waves_per_block;
  }
  const std::optional<Resource> resource = resource_limited_by(limit);
  const Kernel &kernel = seen.request.kernel;
  return resource && kernel.mode == Mode{} &&
         !occupancy_of(reference.architecture, kernel).allows(*resource, seen.most_blocks());
}

} // namespace

bool rules_out(const Fit &fit, Constant constant, const Chip &reference) {
  const Finding &finding = fit.finding(constant);
  const std::optional<int> value = value_of(reference, constant);
  if (finding.confidence == Confidence::contradictory ||
      finding.confidence == Confidence::assumed) {
    return false;
  }
  if (finding.confidence == Confidence::not_limiting) {
    // A limit that was never met is ruled out if the device went past it.
    return std::ranges::any_of(
        fit.samples, [&](const Sample &seen) { return goes_past(seen, constant, reference); });
  }
  if (finding.may_be_higher) {
    return value && *value < *finding.candidates.begin();
  }
  return !value || !finding.candidates.contains(*value);
}

Characterisation characterise(const Result &result) {
  Characterisation found{fit_result(result)};
  if (const Judge judge{result}; judge.has_record()) {
    for (const Finding &finding : found.fit.findings) {
      found.built_in[finding.constant] = {value_of(judge.chip(), finding.constant),
                                          rules_out(found.fit, finding.constant, judge.chip())};
    }
  }
  found.questions = open_questions(result, found.fit);
  found.order = dispatch_order_of(result);
  found.runtime_contradictions = runtime_contradictions(result, found.fit);
  return found;
}

} // namespace residency::analysis
