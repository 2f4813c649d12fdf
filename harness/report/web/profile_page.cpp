#include "report/web/profile_page.hpp"

#include "report/text/profile_output.hpp"
#include "report/text/profile_summary.hpp"
#include "report/web/document.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

using analysis::ProfileExplanation;

constexpr std::size_t most_rows = 200;

Figure bound_bars(const ProfileExplanation &explanation) {
  constexpr int bars_left = 124;
  constexpr int bars_width = Figure::right - bars_left - 40;
  constexpr int bar_height = 18;
  std::vector<std::string> captions;
  for (const auto &[bound_by, bound] : explanation.bound_shares) {
    if (bound.unsettled_share > 0) {
      captions = {"The pale part of a bar rests on what is assumed."};
    }
  }
  Figure figure = begin_figure(
      "bound-by", text("Share of {}, by what bounds it", share_basis(explanation)), captions);
  for (const auto &[bound_by, bound] : explanation.bound_shares) {
    const int colour = bound_by == analysis::BoundBy::unknown ? 7 : static_cast<int>(bound_by);
    const auto add_bar = [&](double share, double opacity) {
      figure.shapes += text("<rect class=\"cell c{}\" x=\"{}\" y=\"{}\" width=\"{:.1f}\" "
                            "height=\"{}\" opacity=\"{}\"/>\n",
                            colour, bars_left, figure.height, std::max(0.0, share) * bars_width,
                            bar_height, opacity);
    };
    add_bar(bound.share, 0.35);
    add_bar(bound.share - bound.unsettled_share, 1);
    const int baseline = figure.height + bar_height - 4;
    figure.add_text(bars_left - 8, baseline, bound_label(bound_by, explanation.vendor), "", "end");
    figure.add_text(bars_left + (bound.share * bars_width) + 6, baseline,
                    percent_text(bound.share));
    figure.height += bar_height + 6;
  }
  return figure;
}

void add_advice(const ProfileExplanation &explanation, Document &page) {
  page.heading("Where a change would count");
  for (const analysis::Advice &advice : explanation.advice) {
    page.heading(advice_subject(advice, explanation), 3);
    page.paragraph(advice_text(advice, explanation));
  }
  if (explanation.advice.empty()) {
    page.paragraph(no_advice_text(explanation));
  }
  page.paragraph(occupancy_caveat);
}

void add_launches(const ProfileExplanation &explanation, Document &page) {
  const LaunchTable launches = launch_table(explanation, most_rows, NamePlace::first);
  page.heading("Launches, by kernel and shape");
  page.table(launches.table);
  if (explanation.findings.size() > most_rows) {
    page.paragraph(
        text("--csv and --json list the other {}.", explanation.findings.size() - most_rows));
  }
  for (const std::string &footnote : launches.footnotes) {
    page.paragraph(footnote);
  }
}

void add_full_names(const ProfileExplanation &explanation, Document &page) {
  std::vector<const imports::KernelName *> kernels;
  std::map<const imports::KernelName *, std::vector<std::size_t>> rows;
  for (std::size_t row = 0; row < std::min(most_rows, explanation.findings.size()); ++row) {
    const imports::KernelName *kernel = explanation.findings[row].kernel;
    if (!rows.contains(kernel)) {
      kernels.push_back(kernel);
    }
    rows[kernel].push_back(row + 1);
  }
  page.heading("Full names");
  for (const imports::KernelName *kernel : kernels) {
    page.paragraph(text("Row{} {}: {}", rows[kernel].size() == 1 ? "" : "s", joined(rows[kernel]),
                        kernel->name));
  }
}

} // namespace

std::string profile_page(const ProfileExplanation &explanation) {
  Document page{"Occupancy of a profile"};
  page.paragraph(profile_headline(explanation));
  for (const std::string &warning : profile_warnings(explanation)) {
    page.warning(warning);
  }
  page.figures({bound_bars(explanation)});
  add_advice(explanation, page);
  if (!explanation.gap_shares.empty()) {
    page.heading("Missing or assumed");
  }
  for (const std::string &sentence : gap_sentences(explanation)) {
    page.paragraph(sentence);
  }
  add_launches(explanation, page);
  if (const Table sources = source_table(explanation, most_rows); !sources.empty()) {
    page.heading("GPUs and ranks");
    page.table(sources);
  }
  add_full_names(explanation, page);
  return page.html(PageWriter::profile);
}

} // namespace residency::report
