#include "analysis/predictions_file.hpp"

#include "result/point_key.hpp"
#include "util/error.hpp"
#include "util/escape.hpp"
#include "util/sheet.hpp"
#include "util/text.hpp"

#include <map>
#include <set>

namespace residency::analysis {
namespace {

using Column = Sheet::Column;

Sheet predictions_sheet(std::string_view contents, const std::string &file_name) {
  const auto has_answers = [](const Sheet &sheet) {
    return sheet.column("block") && sheet.column({"blocks_per_cu", "waves_per_cu"});
  };
  if (auto sheet = Sheet::find(contents, file_name, has_answers)) {
    return *std::move(sheet);
  }
  throw InputError(
      text("{}: no row has both the headings 'block' and 'blocks_per_cu' (or 'waves_per_cu'). "
           "`residency validate RESULT --template FILE.csv` writes a file to fill in",
           file_name));
}

/// Nothing for an empty cell. No CU holds a thousand waves, so a separator marks decimals.
std::optional<double> answer_in(const Sheet &sheet, Column column) {
  if (!column || sheet.cell(*column).empty()) {
    return std::nullopt;
  }
  const double value = sheet.decimal_in(*column).value_or(-1);
  if (value < 0 || value > max_block_threads) {
    sheet.reject(*column, "is not a count. Leave the cell empty where there is no prediction");
  }
  return value;
}

/// A device's name and target. Both are folded, which undoes what a spreadsheet may do to them.
using DeviceKey = std::pair<std::string, std::string>;

DeviceKey device_key_of(const DeviceIdentity &device) {
  return {folded(device.name), folded(device.target)};
}

bool spans_devices(std::span<const NamedResult> results) {
  return std::ranges::any_of(results, [&](const NamedResult &named) {
    return device_key_of(named.result.device) != device_key_of(results.front().result.device);
  });
}

/// Whether it has the two columns of a template for several devices, and they differ between rows.
bool lists_several_devices(Sheet sheet) {
  const Column device = sheet.column("device");
  const Column target = sheet.column("target");
  std::set<DeviceKey> devices;
  while (device && target && devices.size() < 2 && sheet.next_row()) {
    devices.emplace(folded(sheet.cell(*device)), folded(sheet.cell(*target)));
  }
  return devices.size() > 1;
}

struct PointPlace {
  std::size_t result;
  std::size_t point;
};

/// Finds the points that a row is about, by whichever columns the sheet has.
class PointFinder {
public:
  PointFinder(const Sheet &sheet, std::span<const NamedResult> results) : m_sheet(&sheet) {
    // With one device, such columns may be only the user's own notes.
    if (spans_devices(results) || lists_several_devices(sheet)) {
      m_device_column = sheet.column("device");
      m_target_column = sheet.column("target");
    }
    std::ranges::transform(all_axes, m_columns.begin(),
                           [&](const Axis &axis) { return sheet.column(axis.key); });
    for (std::size_t index = 0; index < results.size(); ++index) {
      add(results[index].result, index);
    }
  }

  /// Those of the sheet's current row.
  [[nodiscard]] std::span<const PointPlace> points_of_row() const {
    const auto name_in = [&](Column column) {
      return column ? folded(m_sheet->cell(*column)) : "";
    };
    PointKey key{};
    for (std::size_t axis = 0; axis < key.size(); ++axis) {
      const Column column = m_columns.at(axis);
      const bool is_setting = all_axes.at(axis).kind == AxisKind::setting;
      if (is_setting && (!column || m_sheet->cell(*column).empty())) {
        key.at(axis) = all_axes.at(axis).unset;
      } else if (column) {
        key.at(axis) = m_sheet->whole_number_in(*column, max_lds_bytes, m_measured.at(axis));
      }
    }
    const auto found = m_points.find({{name_in(m_device_column), name_in(m_target_column)}, key});
    return found == m_points.end() ? std::span<const PointPlace>{} : found->second;
  }

private:
  void add(const Result &result, std::size_t result_index) {
    const auto [name, target] = device_key_of(result.device);
    const DeviceKey device{m_device_column ? name : "", m_target_column ? target : ""};
    if (m_targets.try_emplace(device, target).first->second != target) {
      m_sheet->fail(": there is no 'target' column, and the results are from several targets");
    }
    for (std::size_t point = 0; point < result.points.size(); ++point) {
      if (result.points[point].request.beside) {
        continue; // A row describes one kernel.
      }
      PointKey key = key_of(result.device, result.points[point].request);
      const PointKey &first_key = m_first_keys.try_emplace(device, key).first->second;
      for (std::size_t axis = 0; axis < key.size(); ++axis) {
        m_measured.at(axis).insert(key.at(axis));
        // With no column for a setting, the sheet is about the points that lack it.
        if (!m_columns.at(axis) && all_axes.at(axis).kind != AxisKind::setting) {
          require_no_need_for(all_axes.at(axis), key.at(axis) == first_key.at(axis));
          key.at(axis) = 0;
        }
      }
      m_points[{device, key}].push_back({result_index, point});
    }
  }

  /// An answer for one CU is the same on any number of streams.
  void require_no_need_for(const Axis &axis, bool points_agree) const {
    if (!points_agree && &axis != streams_axis) {
      m_sheet->fail(
          text(": there is no '{}' column, and the result's points differ in that", axis.key));
    }
  }

  const Sheet *m_sheet;
  Column m_device_column;
  Column m_target_column;
  std::array<Column, all_axes.size()> m_columns;
  std::array<std::set<int>, all_axes.size()> m_measured;
  std::map<DeviceKey, std::string> m_targets;
  std::map<DeviceKey, PointKey> m_first_keys;
  std::map<std::pair<DeviceKey, PointKey>, std::vector<PointPlace>> m_points;
};

} // namespace

std::string predictions_template(std::span<const NamedResult> results) {
  const bool names_devices = spans_devices(results);
  KeyColumns columns;
  for (const NamedResult &named : results) {
    columns.add_those_of(named.result);
  }
  std::string csv =
      text("{}{},blocks_per_cu\n", names_devices ? "device,target," : "", columns.headings());
  std::map<DeviceKey, std::set<PointKey>> written;
  for (const auto &[path, result] : results) {
    const DeviceIdentity &device = result.device;
    const std::string start =
        names_devices ? text("{},{},", csv_cell(device.name), csv_cell(device.target)) : "";
    std::set<PointKey> &keys = written[device_key_of(device)];
    for (const Point &point : result.points) {
      const PointKey key = key_of(device, point.request);
      if (point.can_judge() && !point.request.beside && keys.insert(key).second) {
        csv += text("{}{},\n", start, columns.cells(key));
      }
    }
  }
  return csv;
}

Predictions read_predictions(std::string_view contents, const std::string &file_name,
                             std::span<const NamedResult> results) {
  Sheet sheet = predictions_sheet(contents, printable(file_name));
  const Column blocks_column = sheet.column("blocks_per_cu");
  const Column waves_column = sheet.column("waves_per_cu");
  const PointFinder finder{sheet, results};

  Predictions predictions;
  for (const NamedResult &named : results) {
    predictions.by_result.emplace_back(named.result.points.size());
  }
  bool has_any = false;
  while (sheet.next_row()) {
    const std::optional<double> blocks = answer_in(sheet, blocks_column);
    const std::optional<double> waves = answer_in(sheet, waves_column);
    if (!blocks && !waves) {
      continue;
    }
    const std::span<const PointPlace> places = finder.points_of_row();
    if (places.empty()) {
      predictions.unmatched_rows.push_back(sheet.row_number());
    }
    for (const PointPlace &place : places) {
      const Result &result = results[place.result].result;
      const int block_waves =
          waves_per_block(result.device, result.points[place.point].request.kernel);
      const double answer = blocks.value_or(waves.value_or(0) / block_waves);
      std::optional<double> &stored = predictions.by_result[place.result][place.point];
      if (stored.value_or(answer) != answer) {
        const Column answer_column = blocks ? blocks_column : waves_column;
        sheet.reject(answer_column.value_or(0), "differs from an earlier row for the same point");
      }
      stored = answer;
      has_any = true;
    }
  }
  if (!has_any) {
    sheet.fail(predictions.unmatched_rows.empty() ? ": no prediction is filled in"
                                                  : ": no row is about a point of this result");
  }
  return predictions;
}

} // namespace residency::analysis
