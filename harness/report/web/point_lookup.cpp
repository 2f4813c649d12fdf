#include "report/web/point_lookup.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/table.hpp"
#include "report/text/trace_text.hpp"
#include "report/web/assets.hpp"
#include "report/web/document.hpp"
#include "util/json_writer.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

/// The columns that say which point a row is about. A reader chooses among their values.
std::vector<std::string> key_headings(const DeviceIdentity &device) {
  std::vector<std::string> headings;
  for (const Axis &axis : all_axes) {
    if (axis.kind != AxisKind::mode) {
      headings.emplace_back(axis.words(device.vendor).label);
    }
  }
  headings.insert(headings.end(), {text("{} size", vocabulary_of(device.vendor).wave), "unit",
                                   "grid", "second kernel", "probe", "kernel"});
  return headings;
}

std::vector<std::string> key_cells(const Point &point, const Result &result) {
  const Request &request = point.request;
  const DeviceIdentity &device = result.device;
  std::vector<std::string> cells;
  for (const Axis &axis : all_axes) {
    const bool is_unknown = &axis == streams_axis && request.probe == Probe::trace;
    if (axis.kind != AxisKind::mode) {
      cells.push_back(axis.is_set_in(request) && !is_unknown ? std::to_string(axis.of(request))
                                                             : "");
    }
  }
  cells.insert(cells.end(), {std::to_string(wave_size_in(device, request.kernel.mode)),
                             std::string{name_of(unit_in(device, request.kernel.mode))},
                             unless_zero(fixed_grid(result.settings, request).value_or(0)),
                             request.beside ? kernel_as_typed(*request.beside, device.vendor) : "",
                             std::string{name_of(request.probe)},
                             point.trace() != nullptr ? short_name_of(*point.trace()) : ""});
  return cells;
}

std::string waves_text(const Point &point, const analysis::Judge &judge) {
  if (point.status() != Status::ok) {
    return point.can_judge() ? "0" : "-";
  }
  if (const TracePeak *trace = point.trace()) {
    return std::to_string(trace->waves_per_cu.max());
  }
  const auto seen = point.locations() != nullptr ? judge.trial_of(point) : std::nullopt;
  if (const auto blocks = seen ? seen->seen.blocks_per_cu : std::nullopt; seen && blocks) {
    const long long block_waves = seen->seen.waves_per_block;
    return span_text(blocks->least * block_waves, blocks->most * block_waves);
  }
  const int waves = point.beside() != nullptr ? point.beside()->waves : point.waves();
  return decimal(1.0 * waves / cus_in(judge.device(), point.request.kernel.mode));
}

std::string notes_on(const Point &point) {
  const Totals *totals = point.totals();
  if (totals == nullptr) {
    return std::string{point.reason()};
  }
  std::vector<std::string> notes;
  if (const Locations *first = point.beside() != nullptr ? point.locations() : nullptr) {
    notes.push_back(
        text("the second's, beside {} of the first", counted(first->blocks_per_cu.max(), "block")));
  } else if (!totals->saturated) {
    notes.emplace_back("no limit was reached");
  }
  for (const Mark mark : totals->marks) {
    notes.emplace_back(meaning_of(mark));
  }
  return joined(notes, "; ");
}

std::vector<std::string> answer_cells(const Point &point, const analysis::Judge &judge) {
  const auto judged = [&](const std::optional<analysis::Claim> &claim) -> std::string {
    const bool is_wrong = claim && judge.verdict(point, *claim) == analysis::Verdict::wrong;
    return claim ? decimal(claim->blocks_per_cu) + (is_wrong ? " wrong" : "") : "";
  };
  return {measured_text(point, judge), waves_text(point, judge),
          judged(judge.claim(calculators::the_model(), point)),
          judged(analysis::Judge::runtime_claim(point)), notes_on(point)};
}

/// Few values recur often, so each column lists its own once, and a row has their numbers.
class Columns {
public:
  explicit Columns(std::size_t columns) : m_numbers(columns), m_values(columns), m_rows(columns) {}

  void add(const std::vector<std::string> &cells) {
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const auto [entry, is_new] =
          m_numbers[column].try_emplace(cells[column], m_values[column].size());
      if (is_new) {
        m_values[column].push_back(cells[column]);
      }
      m_rows[column].push_back(entry->second);
    }
  }

  void write(JsonWriter &json, std::size_t column) const {
    json.member("values", m_values[column]);
    json.member("rows", m_values[column].size() > 1 ? m_rows[column] : std::vector<int>{});
  }

private:
  std::vector<std::map<std::string, int>> m_numbers;
  std::vector<std::vector<std::string>> m_values;
  std::vector<std::vector<int>> m_rows;
};

} // namespace

std::string point_lookup_html(const analysis::DeviceResults &device) {
  constexpr long long most_points = 200'000;
  const long long points = device.points();
  if (points > most_points) {
    return {};
  }
  std::vector<std::string> headings{"blocks",
                                    text("{}s", vocabulary_of(device.device().vendor).wave),
                                    "model", "runtime", "notes"};
  const std::size_t answers = headings.size();
  std::ranges::move(key_headings(device.device()), std::back_inserter(headings));
  Columns columns{headings.size()};
  for (const analysis::JudgedResult &run : device.runs) {
    for (const Point &point : run.result->points) {
      std::vector<std::string> cells = answer_cells(point, run.judge);
      std::ranges::move(key_cells(point, *run.result), std::back_inserter(cells));
      columns.add(cells);
    }
  }
  std::string data;
  JsonWriter json{[&](std::string_view piece) { data += piece; }};
  json.object([&] {
    json.member("points", points);
    json.key("columns").list([&] {
      for (std::size_t column = 0; column < headings.size(); ++column) {
        json.object([&] {
          json.member("heading", headings[column]);
          json.member("isKey", column >= answers);
          columns.write(json, column);
        });
      }
    });
  });
  return text("{}{}", asset("point_lookup.html"),
              script_elements("lookup-data", data, {"point_lookup.js"}));
}

} // namespace residency::report
