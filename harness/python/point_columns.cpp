#include "python/point_columns.hpp"

#include "analysis/judge.hpp"
#include "result/point_key.hpp"

#include <limits>

namespace residency::python {
namespace {

/// Takes the cells of each row in turn. The first row's names and types make the columns.
class ColumnWriter {
public:
  void start_row() { m_next = 0; }

  void count(std::string_view name, int value) {
    next(name, CellKind::count).cells.push_back(value);
  }
  void flag(std::string_view name, bool value) {
    next(name, CellKind::flag).cells.push_back(value ? 1 : 0);
  }
  void optional_count(std::string_view name, std::optional<double> value) {
    const double cell = value.value_or(std::numeric_limits<double>::quiet_NaN());
    next(name, CellKind::optional_count).cells.push_back(cell);
  }

  void word(std::string_view name, std::string_view value) {
    PointColumn &column = next(name, CellKind::word);
    if (column.words.empty() || column.words.back() != value) {
      column.words.emplace_back(value);
    }
    column.cells.push_back(static_cast<double>(column.words.size() - 1));
  }

  std::vector<PointColumn> columns;

private:
  PointColumn &next(std::string_view name, CellKind kind) {
    if (m_next == columns.size()) {
      columns.push_back({std::string{name}, kind});
    }
    return columns[m_next++];
  }

  std::size_t m_next = 0;
};

void write_axes(ColumnWriter &row, const PointKey &key) {
  for (std::size_t index = 0; index < key.size(); ++index) {
    const Axis &axis = all_axes.at(index);
    const int value = key.at(index);
    if (axis.is_switch) {
      row.flag(axis.key, value != 0);
    } else if (axis.kind == AxisKind::setting) {
      row.optional_count(axis.key, value == axis.unset ? std::nullopt : std::optional{value});
    } else {
      row.count(axis.key, value);
    }
  }
}

void write_observation(ColumnWriter &row, const Point &point) {
  constexpr std::optional<int> none;
  const Totals *totals = point.totals();
  const Locations *locations = point.locations();
  row.word("status", name_of(point.status()));
  row.flag("saturated", point.saturated());
  row.optional_count("waves", totals != nullptr ? totals->waves : none);
  row.optional_count("blocks", totals != nullptr ? totals->blocks : none);
  row.optional_count("blocks_per_cu_min",
                     locations != nullptr ? locations->blocks_per_cu.min() : none);
  row.optional_count("blocks_per_cu_max",
                     locations != nullptr ? locations->blocks_per_cu.max() : none);
  row.optional_count("runtime_blocks_per_cu", point.runtime_blocks_per_cu);
}

void write_model(ColumnWriter &row, const Point &point, const analysis::Judge &judge) {
  std::optional<double> blocks;
  std::optional<double> waves;
  std::string limiter;
  std::optional<analysis::Verdict> verdict;
  if (const std::optional<Occupancy> model = judge.model_of(point.request)) {
    blocks = model->blocks_per_cu;
    waves = judge.comparable_waves(point, *blocks);
    limiter = judge.limiter_text(point.request, *model);
    verdict = judge.verdict(point, {*blocks});
  }
  row.optional_count("model_blocks_per_cu", blocks);
  row.optional_count("model_waves", waves);
  row.word("limiter", limiter);
  row.word("verdict", verdict ? name_of(*verdict) : "");
}

void write_point(ColumnWriter &row, const NamedResult &named, const Point &point,
                 const analysis::Judge &judge) {
  const DeviceIdentity &device = named.result.device;
  row.start_row();
  row.word("file", named.path);
  row.word("device", device.name);
  row.word("target", device.target);
  row.word("origin", name_of(named.result.origin));
  row.word("probe", name_of(point.request.probe));
  write_axes(row, key_of(device, point.request));
  write_observation(row, point);
  write_model(row, point, judge);
}

} // namespace

std::vector<PointColumn> columns_of(std::span<const NamedResult> results) {
  ColumnWriter writer;
  // A blank row gives the columns even to results that have no points.
  const NamedResult blank;
  write_point(writer, blank, {}, analysis::Judge{blank.result});
  for (PointColumn &column : writer.columns) {
    column.cells.clear();
  }

  for (const NamedResult &named : results) {
    const analysis::Judge judge{named.result};
    for (const Point &point : named.result.points) {
      write_point(writer, named, point, judge);
    }
  }
  return std::move(writer.columns);
}

} // namespace residency::python
