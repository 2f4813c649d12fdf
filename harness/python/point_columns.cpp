#include "python/point_columns.hpp"

#include "analysis/judge.hpp"
#include "report/text/descriptions.hpp"
#include "result/point_key.hpp"

#include <limits>

namespace residency::python {
namespace {

constexpr std::optional<int> none;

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
  void optional_count(std::string_view name, std::optional<double> value,
                      std::string_view prefix = {}) {
    const double cell = value.value_or(std::numeric_limits<double>::quiet_NaN());
    next(name, CellKind::optional_count, prefix).cells.push_back(cell);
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
  PointColumn &next(std::string_view name, CellKind kind, std::string_view prefix = {}) {
    if (m_next == columns.size()) {
      columns.push_back({std::string{prefix}.append(name), kind});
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

void write_model(ColumnWriter &row, const Point &point, const analysis::Judge &judge,
                 const std::optional<Occupancy> &model) {
  std::optional<double> blocks;
  std::optional<double> waves;
  if (model && !point.request.beside) {
    blocks = model->blocks_per_cu;
    waves = judge.comparable_waves(point, *blocks);
  }
  const std::optional<analysis::Trial> trial = model ? judge.trial_of(point) : std::nullopt;
  row.optional_count("model_blocks_per_cu", blocks);
  row.optional_count("model_waves", waves);
  row.word("limiter", model ? judge.limiter_text(point.request, *model) : "");
  row.word("verdict", model && trial ? name_of(judge.verdict(*trial, model->blocks_per_cu)) : "");
}

void write_second_kernel(ColumnWriter &row, const Point &point,
                         const std::optional<Occupancy> &model) {
  const auto write = [&](std::string_view key, std::optional<int> value) {
    row.optional_count(key, value, "beside_");
  };
  const std::optional<Beside> &beside = point.request.beside;
  const Request second = point.request.second();
  for (const Axis *axis : kernel_axes) {
    const bool has_value = beside && (axis->kind != AxisKind::setting || axis->is_set_in(second));
    write(axis->key, has_value ? axis->of(second) : none);
  }
  write(departed_key, beside ? beside->departed_waves : none);

  const BesideCount *count = point.beside();
  const Distribution per_cu = count != nullptr ? count->blocks_per_cu() : Distribution{};
  const bool has_locations = count != nullptr && !per_cu.bins.empty();
  write("blocks", count != nullptr ? count->blocks : none);
  write("blocks_per_cu_min", has_locations ? per_cu.min() : none);
  write("blocks_per_cu_max", has_locations ? per_cu.max() : none);
  write("cus_with_both", has_locations ? count->cus_with_both() : none);
  write("model_blocks_per_cu", beside && model ? model->blocks_per_cu : none);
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
  const std::optional<Occupancy> model = judge.model_of(point);
  write_model(row, point, judge, model);
  row.word("marks", report::marks_text(point));
  write_second_kernel(row, point, model);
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
