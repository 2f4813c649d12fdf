#include "report/text/profile_summary.hpp"

#include "report/text/prediction_output.hpp"
#include "report/text/short_name.hpp"
#include "util/text.hpp"

#include <cmath>

namespace residency::report {
namespace {

using analysis::BoundBy;
using analysis::LaunchFinding;
using analysis::ProfileExplanation;
using analysis::Remedy;

std::string grid_advice(const LaunchFinding &finding, Vendor vendor) {
  const analysis::Ceiling &ceiling = *finding.ceiling;
  return text("It launches {} where {}{} fit, so it needs a larger grid, not fewer {}.",
              counted(finding.grid_blocks.value_or(0), "block"),
              ceiling.lacks_registers() ? "at least " : "", ceiling.blocks_to_aim_for(),
              bound_label(BoundBy::vgprs, vendor));
}

std::string rounds_advice(const LaunchFinding &finding) {
  const long long grid = finding.grid_blocks.value_or(0);
  const int held = finding.ceiling->device_blocks.value_or(1);
  return text(
      "Its {} blocks take {} rounds of {}, and the last has only {}, which leaves {} of the "
      "room empty. A grid of whole rounds would not.",
      grid, (grid / held) + 1, held, grid % held,
      percent_text(finding.last_round_loss().value_or(0)));
}

std::string resource_advice(const analysis::Prediction &prediction, Remedy remedy) {
  const Vocabulary words = vocabulary_of(prediction.vendor);
  const double waves = prediction.occupancy.waves_per_simd();
  const std::string held =
      text("{} {}{} per {}", decimal(waves), words.wave, waves == 1 ? "" : "s", words.simd);
  if (remedy == Remedy::larger_blocks) {
    return text("The cap on blocks per {} holds it to {}: use larger blocks.",
                name_of(prediction.unit), held);
  }
  return text("It is held to {}: {}.", held, next_step_text(prediction));
}

std::string rows_text(std::span<const std::size_t> rows) {
  constexpr std::size_t most_listed = 10;
  std::vector<std::size_t> numbers;
  for (const std::size_t row : rows.first(std::min(rows.size(), most_listed))) {
    numbers.push_back(row + 1);
  }
  const std::string more =
      rows.size() > most_listed ? text(" and {} more", rows.size() - most_listed) : "";
  return text("row{} {}{}", rows.size() == 1 ? "" : "s", joined(numbers), more);
}

} // namespace

std::string percent_text(double share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : text("{:.1f}%", 100 * share);
}

std::string duration_text(long long ns) {
  auto amount = static_cast<double>(ns);
  for (const std::string_view unit : {"ns", "us", "ms"}) {
    if (amount < 999.5) {
      return text("{:.3g} {}", amount, unit);
    }
    amount /= 1000;
  }
  return text("{} s", decimal(amount));
}

std::string chip_text(const Chip &chip) {
  const Architecture &architecture = chip.architecture;
  const std::string units = counted(chip.cus, name_of(architecture.unit));
  if (chip.name != architecture.target) {
    return text("{} ({}, {})", chip.name, architecture.target, units);
  }
  return chip.cus > 0 ? text("{} ({})", chip.name, units) : chip.name;
}

std::string_view bound_label(BoundBy bound_by, Vendor vendor) {
  constexpr std::array amd{"grid", "VGPRs", "LDS", "slots", "SGPRs", "barriers", "unknown"};
  constexpr std::array nvidia{"grid",  "registers", "shared memory", "slots",
                              "SGPRs", "blocks",    "unknown"};
  return (vendor == Vendor::nvidia ? nvidia : amd).at(static_cast<std::size_t>(bound_by));
}

std::string_view share_basis(const ProfileExplanation &explanation) {
  return explanation.has_times() ? "GPU time" : "launches";
}

std::string profile_headline(const ProfileExplanation &explanation) {
  const imports::Profile &profile = *explanation.profile;
  std::vector<std::string> chips;
  std::ranges::transform(profile.chips, std::back_inserter(chips), chip_text);
  const std::string time = explanation.has_times()
                               ? text("{} of GPU time", duration_text(explanation.totals.time_ns))
                               : "no times";
  return text("{}{} in {}, with {}, on {}.", explanation.is_whole_profile ? "" : "--kernel picks ",
              imports::launches_text(explanation.totals.launches),
              counted(std::ssize(explanation.findings), "group"), time, joined(chips, " and "));
}

std::vector<std::string> profile_warnings(const ProfileExplanation &explanation) {
  std::map<std::string_view, int> files_by_fault;
  for (const imports::FileWarning &warning : explanation.profile->warnings) {
    ++files_by_fault[warning.predicate];
  }
  std::vector<std::string> warnings;
  warnings.reserve(files_by_fault.size() + 1);
  for (const auto &[predicate, files] : files_by_fault) {
    warnings.push_back(files == 1 ? text("A file {}.", predicate)
                                  : text("Each of {} files {}.", files, predicate));
  }
  if (!explanation.rows_above_ceiling.empty()) {
    warnings.push_back(text("The counters give a mean above the ceiling in {}, so the model, the "
                            "target or the counter is wrong there.",
                            rows_text(explanation.rows_above_ceiling)));
  }
  return warnings;
}

std::string advice_subject(const analysis::Advice &advice, const ProfileExplanation &explanation) {
  constexpr std::size_t longest_name = 56;
  return text(
      "{} (row {}{}, {} of {})",
      printable(short_kernel_name(explanation.findings[advice.row].kernel->name, longest_name)),
      advice.row + 1, advice.shapes > 1 ? text(" and {} more", advice.shapes - 1) : "",
      percent_text(advice.share), share_basis(explanation));
}

std::string advice_text(const analysis::Advice &advice, const ProfileExplanation &explanation) {
  const LaunchFinding &finding = explanation.findings[advice.row];
  std::string words;
  if (advice.remedy == Remedy::larger_grid) {
    words = grid_advice(finding, finding.chip->architecture.vendor);
  } else if (advice.remedy == Remedy::whole_rounds) {
    words = rounds_advice(finding);
  } else if (const auto &prediction = finding.ceiling->prediction) {
    words = resource_advice(*prediction, advice.remedy);
  }
  const analysis::Ceiling &ceiling = *finding.ceiling;
  if (ceiling.blocks_per_cu.is_exact() || ceiling.lacks_registers()) {
    return words;
  }
  return text("{} The figures assume {}.", words, assumptions_in(ceiling.gaps));
}

std::string_view no_advice_text(const ProfileExplanation &explanation) {
  return explanation.bound_shares.contains(BoundBy::unknown)
             ? "None that this profile has enough in it to show."
             : "None of the program's own kernels takes 1% or more and has much room within easy "
               "reach.";
}

std::vector<std::string> gap_sentences(const ProfileExplanation &explanation) {
  std::vector<std::string> sentences;
  sentences.reserve(explanation.gap_shares.size());
  for (const auto &[gap, touched] : explanation.gap_shares) {
    sentences.push_back(text("{} ({}, {} of {})", explanation_of(gap, explanation.vendor),
                             counted(touched.rows, "row"), percent_text(touched.share),
                             share_basis(explanation)));
  }
  return sentences;
}

} // namespace residency::report
