#include "report/text/validation_output.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/score_tables.hpp"
#include "report/text/trace_text.hpp"
#include "util/escape.hpp"
#include "util/json_writer.hpp"
#include "util/text.hpp"

#include <set>
#include <utility>

namespace residency::report {
namespace {

using Layout = JsonWriter::Layout;
using Section = analysis::Validation::Section;

std::string misses_text(const Section &section) {
  const Result &result = section.named->result;
  std::string lines;
  std::string_view entrant;
  for (const analysis::MissGroup &group : section.card.groups) {
    if (std::exchange(entrant, group.entrant) != group.entrant) {
      lines += text("\n{}\n", group.entrant);
    }
    const analysis::Miss &first = group.misses.front();
    const Point &point = result.points[first.point];
    lines += text("  {}: {}\n", counted(std::ssize(group.misses), "point"), group.symptom);
    if (group.cause) {
      lines += wrapped(text("Cause: {}.", *group.cause), "    ");
    }
    lines += text("    Such as {}: held {}, predicted {}.\n",
                  request_text(point.request, result.device.vendor),
                  measured_text(point, section.judge), decimal(first.claimed_blocks_per_cu));
  }
  return lines.empty() ? ""
                       : text("\nMisses, in blocks per {}. --json lists every point.\n{}",
                              name_of(result.device.unit), lines);
}

std::string section_text(const Section &section) {
  const Result &result = section.named->result;
  std::string lines = text("{}\n\n{}", headline(result), scoreboard(section.card.scores).plain());
  lines += refusals_sentence(result);
  lines += constants_sentence(result, section.judge);
  if (const auto unusable = std::ranges::count(result.points, false, &Point::can_judge)) {
    lines += text("Left out, for lack of a sound count: {}.\n", counted(unusable, "point"));
  }
  for (const Point &point : result.points) {
    if (const std::string sentence = assumptions_sentence(point, result.device.vendor);
        !sentence.empty()) {
      lines += wrapped(sentence);
    }
  }
  return lines + misses_text(section) + '\n';
}

void write_score(JsonWriter &json, const analysis::Score &score) {
  json.object([&] {
    json.member("calculator", score.name);
    json.member("answered", score.answered());
    for (std::size_t verdict = 0; verdict < score.verdicts.size(); ++verdict) {
      json.member(name_of(static_cast<analysis::Verdict>(verdict)), score.verdicts.at(verdict));
    }
    json.member("unanswered", score.unanswered);
    const calculators::Calculator *calculator = score.calculator;
    if (calculator != nullptr && calculator != &calculators::the_model()) {
      json.member("our_own_version", true);
      json.member("checked_against_original", !calculator->checked_against.empty());
    }
  });
}

void write_group(JsonWriter &json, const Section &section, const analysis::MissGroup &group) {
  json.object([&] {
    json.member("calculator", group.entrant);
    json.member("file", section.named->path);
    json.member("verdict", name_of(group.verdict));
    json.member("points", group.misses.size());
    json.member("first_point", group.misses.front().point);
    json.member("symptom", group.symptom);
    json.member("cause", group.cause);
  });
}

void write_misses(JsonWriter &json, const Section &section, const analysis::MissGroup &group) {
  const Result &result = section.named->result;
  const std::string cause = group.cause.value_or(group.symptom);
  for (const analysis::Miss &miss : group.misses) {
    const Point &point = result.points[miss.point];
    json.object([&] {
      json.member("calculator", group.entrant);
      json.member("file", section.named->path);
      json.member("point", miss.point);
      write_request(json, result.device, point.request);
      const std::optional<analysis::Trial> trial =
          point.request.beside ? section.judge.trial_of(point) : std::nullopt;
      json.member("waves", trial ? trial->seen.waves : point.waves());
      json.member("predicted_waves",
                  section.judge.comparable_waves(point, miss.claimed_blocks_per_cu));
      json.member("verdict", name_of(miss.verdict));
      json.member("cause", cause);
    });
  }
}

template <class Write>
void write_each_group(JsonWriter &json, const analysis::Validation &validation, Write write) {
  const auto write_all = [&] {
    for (const Section &section : validation.sections) {
      for (const analysis::MissGroup &group : section.card.groups) {
        write(json, section, group);
      }
    }
  };
  json.list(write_all, Layout::item_per_line);
}

void write_given_constants(JsonWriter &json, const analysis::Validation &validation) {
  const std::optional<analysis::GivenConstants> &given =
      validation.sections.front().judge.given_constants();
  if (!given) {
    json.value(std::nullopt);
    return;
  }
  std::vector<std::string_view> used_for;
  for (const Section &section : validation.sections) {
    if (section.judge.uses_given_constants()) {
      used_for.emplace_back(section.named->path);
    }
  }
  json.object([&] {
    json.member("name", given->name);
    json.member("target", given->target);
    json.member("used_for", used_for);
  });
}

} // namespace

std::string validation_text(const analysis::Validation &validation) {
  std::string lines;
  for (const Section &section : validation.sections) {
    lines += section_text(section);
  }
  if (validation.sections.size() > 1) {
    lines += text("All {} results:\n{}\n", validation.sections.size(),
                  scoreboard(validation.totals).plain());
  }
  if (const std::string note = versions_note(validation.totals); !note.empty()) {
    lines += wrapped(note);
  }
  return validation.has_simulated() ? text("{}{}\n", lines, no_evidence) : lines;
}

std::string validation_markdown(const analysis::Validation &validation) {
  std::set<std::string> about_constants;
  for (const Section &section : validation.sections) {
    about_constants.insert(constants_sentence(section.named->result, section.judge));
  }
  std::vector<std::string> notes{versions_note(validation.totals)};
  notes.insert(notes.end(), about_constants.begin(), about_constants.end());
  notes.emplace_back(validation.has_simulated() ? no_evidence : "");
  std::erase(notes, "");

  std::string page = scoreboard(validation.totals).markdown();
  for (const std::string &note : notes) {
    page += '\n' + wrapped(markdown_text(trimmed(note)));
  }
  return page;
}

void write_validation_json(const analysis::Validation &validation, const Sink &sink) {
  std::ptrdiff_t refused = 0;
  for (const Section &section : validation.sections) {
    refused += refused_by_runtime(section.named->result);
  }
  JsonWriter json{sink};
  const auto write_scores = [&] {
    for (const analysis::Score &score : validation.totals) {
      write_score(json, score);
    }
  };
  const auto write_members = [&] {
    json.member("evidence", !validation.has_simulated());
    json.member("note", validation.has_simulated() ? std::optional{no_evidence} : std::nullopt);
    write_given_constants(json.key("architecture"), validation);
    json.member("refused_by_runtime", refused);
    json.key("scores").list(write_scores, Layout::item_per_line);
    write_each_group(json.key("groups"), validation, write_group);
    write_each_group(json.key("disagreements"), validation, write_misses);
  };
  json.object(write_members, Layout::item_per_line);
}

} // namespace residency::report
