#include "report/text/profile_output.hpp"

#include "report/text/profile_summary.hpp"
#include "report/text/short_name.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::report {
namespace {

using analysis::LaunchFinding;
using analysis::ProfileExplanation;

template <class Number> std::string if_known(const std::optional<Number> &number) {
  return number ? std::to_string(*number) : "?";
}

std::string time_cell(const imports::LaunchTotals &totals) {
  return totals.timed_launches > 0 ? duration_text(totals.time_ns) : "";
}

/// "~" is for a figure that may be on either side of the likeliest one.
std::string_view mark_for(int stated, analysis::CountBounds bounds, std::string_view if_ceiling) {
  if (bounds.is_exact()) {
    return "";
  }
  return stated < bounds.most ? "~" : if_ceiling;
}

struct OccupancyCells {
  std::string fill{};
  std::string block;
  std::string registers = "?";
  std::string lds = "?";
  std::string waves = "?";
  std::string limiter{};
};

OccupancyCells occupancy_cells(const LaunchFinding &finding) {
  const analysis::Ceiling &ceiling = *finding.ceiling;
  if (!ceiling.prediction) {
    return {.block = if_known(finding.shape->block)};
  }
  const Kernel &kernel = ceiling.prediction->kernel;
  const Occupancy &occupancy = ceiling.prediction->occupancy;
  const std::string registers =
      kernel.agprs > 0 ? text("{}+{}", kernel.vgprs, kernel.agprs) : std::to_string(kernel.vgprs);
  const std::string limiter = joined(limiter_names(occupancy, ceiling.prediction->vendor), "+");
  const auto mark = [&](std::string_view if_ceiling) {
    return mark_for(occupancy.blocks_per_cu, ceiling.blocks_per_cu, if_ceiling);
  };
  const std::optional<double> fill = finding.fill();
  return {.fill = fill ? text("{}{:.{}f}", mark(">="), *fill, *fill < 0.01 ? 4 : 2) : "",
          .block = std::to_string(kernel.block),
          .registers = ceiling.lacks_registers() ? "?" : registers,
          .lds = std::to_string(kernel.lds_bytes),
          .waves = text("{}{}", mark("<="), occupancy.waves_per_cu()),
          .limiter =
              ceiling.lacks_registers() && !ceiling.blocks_per_cu.is_exact() ? "?" : limiter};
}

class Footnotes {
public:
  /// Such as "[1][2]", for the row that has these notes.
  std::string marks_for(const std::vector<std::string> &notes) {
    std::vector<std::string> marks;
    for (const std::string &note : notes) {
      const auto [entry, is_new] = m_numbers.try_emplace(note, m_numbers.size() + 1);
      marks.push_back(text("[{}]", entry->second));
      if (is_new) {
        m_lines.push_back(text("{} {}.", marks.back(), capitalised(note)));
      }
    }
    return joined(marks, "");
  }

  [[nodiscard]] const std::vector<std::string> &lines() const { return m_lines; }

private:
  std::map<std::string, std::size_t> m_numbers;
  std::vector<std::string> m_lines;
};

std::vector<std::string> notes_and_doubts(const LaunchFinding &finding) {
  std::vector<std::string> notes = finding.notes();
  if (const auto &prediction = finding.ceiling->prediction) {
    for (const std::string &doubt : prediction->doubts) {
      notes.push_back("uncertain: " + doubt);
    }
  }
  return notes;
}

std::string legend(const ProfileExplanation &explanation, std::span<const LaunchFinding> shown) {
  const Vocabulary words = vocabulary_of(explanation.vendor);
  std::set<std::string_view> units;
  bool has_counters = false;
  bool has_bounds = false;
  for (const LaunchFinding &finding : shown) {
    const auto &prediction = finding.ceiling->prediction;
    units.insert(name_of(prediction ? prediction->unit : finding.chip->architecture.unit));
    has_counters = has_counters || finding.achieved();
    has_bounds = has_bounds || !finding.ceiling->blocks_per_cu.is_exact();
  }
  return text(
      "'{}s' is how many one {} could hold.{} 'grid' is in blocks, 'fill' is the grid over the "
      "blocks that the device holds, and 'tail' is the share lost to the last partial round.{}",
      words.wave, joined(units, " or "),
      has_counters ? " 'achieved' is the counters' mean, a lower bound on the peak." : "",
      has_bounds ? " A figure marked <=, >= or ~ rests on what is assumed." : "");
}

std::vector<std::string> launch_headings(Vendor vendor, bool is_name_first) {
  return {is_name_first ? "<row and kernel" : "row",
          "share",
          "time",
          "launches",
          "device",
          "grid",
          "fill",
          "tail",
          "block",
          std::string{vgprs_axis->words(vendor).heading},
          std::string{lds_axis->words(vendor).heading},
          text("{}s", vocabulary_of(vendor).wave),
          "achieved",
          "<limiter",
          "notes",
          "<kernel"};
}

Table bound_table(const ProfileExplanation &explanation) {
  Table table{{"<bound by", text("share of {}", share_basis(explanation)), "of which assumed"}};
  for (const auto &[bound_by, bound] : explanation.bound_shares) {
    table.add({std::string{bound_label(bound_by, explanation.vendor)}, percent_text(bound.share),
               bound.unsettled_share > 0 ? percent_text(bound.unsettled_share) : ""});
  }
  return table;
}

std::string advice_lines(const ProfileExplanation &explanation) {
  std::string lines = "Where a change would count:\n";
  for (const analysis::Advice &advice : explanation.advice) {
    lines += text("  {}\n{}", advice_subject(advice, explanation),
                  wrapped(advice_text(advice, explanation), "    "));
  }
  lines += explanation.advice.empty() ? wrapped(no_advice_text(explanation), "  ") : "";
  return lines + wrapped(occupancy_caveat);
}

} // namespace

LaunchTable launch_table(const ProfileExplanation &explanation, std::size_t most_rows,
                         NamePlace name_place) {
  const bool is_name_first = name_place == NamePlace::first;
  Table table{launch_headings(explanation.vendor, is_name_first)};
  const auto shown =
      std::span{explanation.findings}.first(std::min(most_rows, explanation.findings.size()));
  Footnotes footnotes;
  std::size_t number = 0;
  for (const LaunchFinding &finding : shown) {
    const std::string name = short_kernel_name(finding.kernel->name, is_name_first ? 32 : 48);
    const bool has_one_device = explanation.profile->chips.size() == 1;
    const OccupancyCells cells = occupancy_cells(finding);
    const std::optional<double> loss = finding.last_round_loss();
    const std::optional<analysis::AchievedWaves> achieved = finding.achieved();
    ++number;
    table.add({is_name_first ? text("{}. {}", number, name) : std::to_string(number),
               percent_text(finding.share), time_cell(*finding.totals),
               std::to_string(finding.totals->launches), has_one_device ? "" : finding.chip->name,
               if_known(finding.grid_blocks), cells.fill, loss ? text("{:.0f}%", 100 * *loss) : "",
               cells.block, cells.registers, cells.lds, cells.waves,
               achieved ? text("{:.1f}", finding.per_cu(achieved->per_simd)) : "", cells.limiter,
               footnotes.marks_for(notes_and_doubts(finding)), is_name_first ? "" : name});
  }
  std::vector<std::string> lines{legend(explanation, shown)};
  std::ranges::copy(footnotes.lines(), std::back_inserter(lines));
  return {std::move(table), std::move(lines)};
}

Table source_table(const ProfileExplanation &explanation, std::size_t most_rows) {
  const imports::Profile &profile = *explanation.profile;
  Table table{{"process", "rank", "GPU", "device", "launches", "GPU time"}};
  const std::size_t rows =
      profile.sources.size() > 1 ? std::min(most_rows, profile.sources.size()) : 0;
  for (const imports::Profile::Source &source : std::span{profile.sources}.first(rows)) {
    table.add({std::to_string(source.process), source.rank ? std::to_string(*source.rank) : "",
               std::to_string(source.gpu), profile.chips[source.chip].name,
               std::to_string(source.totals.launches), time_cell(source.totals)});
  }
  if (rows > 0 && rows < profile.sources.size()) {
    table.add({text("{} more", profile.sources.size() - rows)});
  }
  return table;
}

std::string profile_text(const ProfileExplanation &explanation, std::size_t most_rows) {
  std::string result = wrapped(profile_headline(explanation));
  for (const std::string &warning : profile_warnings(explanation)) {
    result += wrapped(warning);
  }
  result += text("\n{}\n{}\n", bound_table(explanation).plain(), advice_lines(explanation));

  const LaunchTable launches = launch_table(explanation, most_rows, NamePlace::last);
  result += launches.table.plain();
  if (most_rows < explanation.findings.size()) {
    result += text("--all, --csv and --json list the other {}.\n",
                   explanation.findings.size() - most_rows);
  }
  result += '\n';
  for (const std::string &footnote : launches.footnotes) {
    result += wrapped(footnote);
  }
  if (const Table sources = source_table(explanation, most_rows); !sources.empty()) {
    result += '\n' + sources.plain();
  }
  result += explanation.gap_shares.empty() ? "" : "\nMissing or assumed:\n";
  for (const std::string &sentence : gap_sentences(explanation)) {
    result += wrapped(sentence, "    ").replace(2, 1, "-");
  }
  return result;
}

} // namespace residency::report
