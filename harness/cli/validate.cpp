#include "analysis/predictions_file.hpp"
#include "cli/shared_options.hpp"
#include "cli/subcommands.hpp"
#include "report/measurement_text.hpp"
#include "report/score_tables.hpp"
#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

namespace residency {
namespace {

struct Options {
  std::vector<std::string> inputs;
  std::vector<std::string> calculators;
  std::string predictions;
  std::optional<std::string> template_path;
  ArchitectureChoice architecture;
  bool strict = false;
  bool markdown = false;

  [[nodiscard]] bool has_chosen() const { return !calculators.empty() || !predictions.empty(); }
};

void write_template(const std::string &path, const Result &result, const Command &command) {
  if (path.empty()) {
    const std::string csv = predictions_template(result);
    print(command.wants_json() ? indented_json({{"template", csv}}) : csv);
    return;
  }
  if (holds_something(path)) {
    throw InputError(
        text("{} exists, and may hold your predictions. Remove it or choose another name", path));
  }
  write_output(path, predictions_template(result));
  report_written({path}, command);
}

std::vector<Score> scores_of(const Result &result, const Judge &judge, const Options &options) {
  std::vector<Score> scores;
  if (!options.predictions.empty()) {
    const Predictions predictions = read_predictions(read_text(options.predictions, 128 * mebibyte),
                                                     options.predictions, result);
    if (const auto &rows = predictions.unmatched_rows; !rows.empty()) {
      print_aside(
          text("{}: {} about no point of the result, starting with row {}.\n", options.predictions,
               rows.size() == 1 ? "1 row is" : text("{} rows are", rows.size()), rows.front()));
    }
    scores.push_back(score("predictions", result, judge, [&](std::size_t point) {
      const auto &blocks = predictions.blocks_per_cu[point];
      return blocks ? std::optional{judge.claim_of_blocks(*blocks, result.points[point].request)}
                    : std::nullopt;
    }));
  }
  for (const std::string &name : options.calculators) {
    scores.push_back(score(name, result, judge));
  }
  return options.has_chosen() ? scores : all_scores(result, judge);
}

void add_disagreements(const std::string &path, const Result &result, const Score &score,
                       Json &list) {
  for (const Disagreement &disagreement : score.disagreements) {
    const Point &point = result.points[disagreement.point];
    Json entry{{"calculator", score.calculator}, {"file", path}, {"point", disagreement.point}};
    entry.update(request_json(result.device, point.request));
    entry["waves"] = point.waves;
    entry["predicted_waves"] = disagreement.claim.waves;
    entry["verdict"] = name_of(disagreement.verdict);
    entry["cause"] = disagreement.likely_cause;
    list.push_back(std::move(entry));
  }
}

Json scores_json(const std::vector<Score> &scores) {
  Json list = Json::array();
  for (const Score &score : scores) {
    Json entry{{"calculator", score.calculator}};
    for (std::size_t verdict = 0; verdict < score.verdicts.size(); ++verdict) {
      entry[std::string{name_of(static_cast<Verdict>(verdict))}] = score.verdicts.at(verdict);
    }
    entry["unanswered"] = score.unanswered;
    list.push_back(std::move(entry));
  }
  return list;
}

std::string result_section(const Result &result, const Judge &judge,
                           const std::vector<Score> &scores, const Options &options) {
  constexpr std::size_t most_unasked = 12;
  const Table disagreements =
      disagreement_table(result, judge, scores, options.has_chosen() ? SIZE_MAX : most_unasked);
  const auto unusable = std::ranges::count(result.points, false, &Point::can_judge);
  return text("{}\n\n{}{}{}\n", headline(result),
              scoreboard(scores).plain() + refusals_sentence(result),
              unusable == 0
                  ? ""
                  : text("Left out, for lack of a sound count: {}.\n", counted(unusable, "point")),
              disagreements.empty() ? ""
                                    : text("\nDisagreements, in mean blocks per {}:\n{}",
                                           name_of(result.device.unit), disagreements.plain()));
}

/// The model is the one on trial unless another was chosen, since most of the others are known to
/// err.
Exit strict_status(const std::vector<Score> &totals, const Options &options) {
  for (const Score &score : std::span{totals}.first(options.has_chosen() ? totals.size() : 1)) {
    if (score.count(Verdict::wrong) > 0 || score.scored() == 0) {
      print_aside(score.scored() == 0
                      ? text("{} answered no point, so nothing was checked.\n", score.calculator)
                      : text("{} is wrong on {}.\n", score.calculator,
                             counted(score.count(Verdict::wrong), "point")));
      return Exit::check_failed;
    }
  }
  return Exit::done;
}

} // namespace

Exit run_validate(Command &command) {
  Options options;
  command.words("results", "RESULT", options.inputs, "Result files, or folders of them");
  command.words("--calculator", "NAME", options.calculators,
                "Score only this: " + joined(scored_calculators()));
  command.word("--predictions", "FILE.csv", options.predictions, "Score your own predictions");
  command.optional_word("--template", "[FILE.csv]", options.template_path,
                        "Write the CSV to fill in");
  options.architecture.declare(command);
  command.flag("--strict", options.strict,
               "Exit with status 1 on a wrong prediction (default: the model's)");
  command.flag("--markdown", options.markdown, "Print only the scoreboard, in Markdown");
  command.require("results");
  command.exclude("--template", {"--predictions", "--calculator", "--strict", "--markdown"});
  command.exclude("--markdown", {"--json"});
  command.parse();

  const std::vector<std::string> paths = result_paths(options.inputs);
  if (paths.size() > 1 && (options.template_path || !options.predictions.empty())) {
    throw InputError("predictions are for one device, so give one result");
  }
  if (options.template_path) {
    write_template(*options.template_path, read_result(paths.front()), command);
    return Exit::done;
  }

  const std::optional<Chip> constants = options.architecture.read();
  std::vector<Score> totals;
  Json disagreements = Json::array();
  std::string sections;
  bool any_simulated = false;
  std::ptrdiff_t refused = 0;
  for (const std::string &path : paths) {
    const Result result = read_result(path);
    const Judge judge{result.device, result.settings, constants};
    const std::vector<Score> scores = scores_of(result, judge, options);
    add_to_totals(totals, scores);
    refused += refused_by_runtime(result);
    for (const Score &each : scores) {
      if (command.wants_json()) {
        add_disagreements(path, result, each, disagreements);
      }
    }
    any_simulated = any_simulated || result.origin == Origin::simulated;
    sections += command.wants_json() ? "" : result_section(result, judge, scores, options);
    if (!judge.chip()) {
      print_aside(text("The model has no record for {}. Give one with --architecture.\n",
                       result.device.target));
    }
  }

  const std::string warning = any_simulated ? text("{}\n", no_evidence) : "";
  if (command.wants_json()) {
    print(indented_json({{"evidence", !any_simulated},
                         {"note", any_simulated ? Json(no_evidence) : Json()},
                         {"refused_by_runtime", refused},
                         {"scores", scores_json(totals)},
                         {"disagreements", disagreements}}));
  } else if (options.markdown) {
    print(scoreboard(totals).markdown() + (any_simulated ? "\n" : "") + warning);
  } else {
    print(sections +
          (paths.size() > 1 ? text("All {} results:\n{}", paths.size(), scoreboard(totals).plain())
                            : "") +
          warning);
  }
  return options.strict ? strict_status(totals, options) : Exit::done;
}

} // namespace residency
