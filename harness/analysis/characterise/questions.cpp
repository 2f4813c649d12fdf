#include "analysis/characterise/questions.hpp"

#include "analysis/score.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency {
namespace {

std::string placement_answer(const std::vector<Observation> &observations, const Fit &fitted,
                             int waves) {
  const Chip &chip = fitted.chip;
  const int simds = chip.architecture.simds_per_cu;
  int telling = 0;
  int pooled = 0;
  int worst = 0;
  double least_share = 1;
  for (const Observation &seen : observations) {
    if (seen.waves_per_block != waves || seen.kernel.mode != Mode{} || seen.most_blocks == 0 ||
        std::ranges::max(seen.waves_by_engine) >= queue_cap(chip, seen)) {
      continue;
    }
    const Occupancy occupancy = fit(chip.architecture, seen.kernel);
    const int worst_blocks = occupancy.register_waves_per_simd / divide_up(waves, simds);
    if (worst_blocks < occupancy.blocks_per_cu) {
      // A stall leaves CUs short for a reason of its own, so then only the smallest engine counts.
      const double blocks = fitted.engines_stall ? 1.0 * std::ranges::min(seen.waves_by_engine) /
                                                       waves / std::ranges::min(engine_sizes(chip))
                                                 : 1.0 * seen.waves / waves / chip.cus;
      ++telling;
      pooled += blocks >= occupancy.blocks_per_cu ? 1 : 0;
      worst += blocks <= worst_blocks ? 1 : 0;
      least_share = std::min(least_share, blocks / occupancy.blocks_per_cu);
    }
  }
  if (telling == 0) {
    return "no point could tell";
  }
  if (pooled == telling) {
    return text("nothing is lost: the SIMDs fill as one pool ({})", counted(telling, "point"));
  }
  return text("{}, down to {:.0f}% of the pooled figure ({} of {})",
              worst == telling ? "the same SIMD always takes the extra wave"
                               : "slots are left unusable",
              100 * least_share, telling - pooled, counted(telling, "point"));
}

std::string stall_answer(const Fit &fit) {
  const std::vector<int> sizes = engine_sizes(fit.chip);
  if (std::ranges::min(sizes) == std::ranges::max(sizes)) {
    return "cannot tell: no engines of unequal size were seen. Make some with --cu-mask";
  }
  return fit.engines_stall ? "yes: larger engines stop when the smallest is full, so the device "
                             "holds less than its CUs could"
                           : "no: larger engines go on filling";
}

std::string settled_as(const Constant &constant, std::string_view unit) {
  switch (constant.confidence) {
  case Confidence::unique:
    return text("{} {}", constant.value, unit);
  case Confidence::ambiguous:
    return text("not settled: from {} to {} {} fit, each with a size to match",
                constant.candidates.front(), constant.candidates.back(), unit);
  case Confidence::not_limiting:
    return "cannot tell: that resource never limits";
  case Confidence::contradictory:
    break;
  }
  return "no value fits";
}

std::string allocation_answer(const Result &result, const Fit &fit, int AllocationSeen::*shown,
                              int Allocation::*inferred) {
  int showing = 0;
  int agreeing = 0;
  std::string example;
  for (const Point &point : result.points) {
    if (point.allocation.*shown != 0 && point.request.kernel.mode == Mode{}) {
      const int expected = allocate(fit.chip.architecture, point.request.kernel).*inferred;
      ++showing;
      agreeing += point.allocation.*shown == expected ? 1 : 0;
      if (point.allocation.*shown != expected && example.empty()) {
        example =
            text("; one shows {} where the fit allocates {}", point.allocation.*shown, expected);
      }
    }
  }
  return showing == 0 ? ""
                      : text("it agrees with the fit on {} of {}{}", agreeing,
                             counted(showing, "point"), example);
}

} // namespace

std::vector<Answer> open_questions(const Result &result, const Fit &fit) {
  std::vector<Answer> answers;
  const Architecture &architecture = fit.chip.architecture;
  const std::vector<Observation> observations = observations_in(result);
  for (const int waves : {3, 5, 6, 7}) {
    if (!loads_evenly(waves, architecture.simds_per_cu)) {
      answers.push_back(
          {text("Placement of {}-wave blocks", waves), placement_answer(observations, fit, waves)});
    }
  }
  if (fit.chip.engines > 1) {
    answers.push_back({"Does a full engine stall the queue?", stall_answer(fit)});
  }
  if (architecture.sgprs_per_wave != 0) {
    answers.push_back(
        {"The trap handler's SGPRs", settled_as(fit.constant("sgpr_reserve"), "SGPRs")});
  }
  answers.push_back({"The LDS granule", settled_as(fit.constant("lds_granule"), "bytes")});
  for (const auto &[kind, size, shown, inferred] :
       {std::tuple{"VGPR", architecture.vgprs_per_simd, &AllocationSeen::vgprs, &Allocation::vgprs},
        {"SGPR", architecture.sgprs_per_simd, &AllocationSeen::sgprs, &Allocation::sgprs},
        {"LDS", architecture.lds_per_cu, &AllocationSeen::lds_bytes, &Allocation::lds_bytes}}) {
    if (std::string answer = allocation_answer(result, fit, shown, inferred);
        size != 0 && !answer.empty()) {
      answers.push_back({text("The {} allocation register", kind), std::move(answer)});
    }
  }
  return answers;
}

std::vector<std::string> runtime_contradictions(const Result &result, const Fit &fit) {
  const Architecture &architecture = fit.chip.architecture;
  const Advertised &advertised = result.device.advertised;
  const std::string_view unit = name_of(result.device.unit);
  std::vector<std::string> sentences;
  const auto compare = [&](int claimed, int found, std::string_view key, const std::string &what) {
    const Constant &constant = fit.constant(key);
    const bool could_be_right =
        constant.confidence == Confidence::contradictory ||
        (constant.may_be_higher && claimed > found) ||
        (constant.value == found && std::ranges::count(constant.candidates, claimed) != 0);
    if (claimed != 0 && found != 0 && claimed != found && !could_be_right) {
      sentences.push_back(
          text("It advertises {} {}, and the points show {}.", claimed, what, found));
    }
  };
  compare(advertised.waves_per_cu, architecture.simds_per_cu * architecture.waves_per_simd,
          "waves_per_simd", text("waves per {}", unit));
  compare(advertised.lds_per_cu, architecture.lds_per_cu, "lds_per_cu",
          text("bytes of LDS per {}", unit));
  compare(advertised.lds_per_block, architecture.lds_per_block, "lds_per_block",
          "bytes of LDS per block");
  const int advertised_cus = advertised.cus != 0 ? advertised.cus : result.device.cus;
  if (fit.chip.cus != advertised_cus) {
    sentences.push_back(
        text("It advertises {} {}s, and waves ran on {}.", advertised_cus, unit, fit.chip.cus));
  }
  const Score runtime =
      score(runtime_name, result, Judge{result.device, result.settings, fit.chip});
  if (runtime.count(Verdict::wrong) > 0) {
    sentences.push_back(text("Its occupancy call is wrong on {} of {}.",
                             runtime.count(Verdict::wrong), counted(runtime.scored(), "point")));
  }
  return sentences;
}

bool rules_out(const Constant &constant, const Chip &reference, const Result &result) {
  const int value = value_of(reference, constant.key);
  if (constant.confidence == Confidence::contradictory) {
    return false;
  }
  if (constant.confidence != Confidence::not_limiting) {
    return constant.may_be_higher ? value < std::ranges::min(constant.candidates)
                                  : std::ranges::count(constant.candidates, value) == 0;
  }
  // A limit that was never met is ruled out if the device went past it.
  const auto limits = std::to_array<std::pair<std::string_view, Resource>>(
      {{"vgprs_per_simd", Resource::vgprs},
       {"sgprs_per_simd", Resource::sgprs},
       {"lds_per_cu", Resource::lds},
       {"barriers_per_cu", Resource::barriers}});
  const auto *limit =
      std::ranges::find(limits, constant.key, &std::pair<std::string_view, Resource>::first);
  return std::ranges::any_of(observations_in(result), [&](const Observation &seen) {
    if (constant.key == "waves_per_engine_per_queue") {
      return !result.device.topology.empty() &&
             std::ranges::max(seen.waves_by_engine) > queue_cap(reference, seen);
    }
    return limit != limits.end() && seen.kernel.mode == Mode{} &&
           seen.most_blocks > fit(reference.architecture, seen.kernel).bound(limit->second);
  });
}

} // namespace residency
