#include "report/text/predict_list.hpp"

#include "report/text/beside_output.hpp"
#include "report/text/descriptions.hpp"
#include "report/text/predict_output.hpp"
#include "report/text/prediction_output.hpp"
#include "report/text/table.hpp"
#include "result/point_key.hpp"
#include "util/escape.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

#include <set>

namespace residency::report {
namespace {

using analysis::PredictAnswer;
using analysis::PredictQuestion;

/// What `render` makes of each answer, in order.
template <class Render>
auto rendered(const PredictQuestion &question, std::span<const Request> requests, Render render) {
  constexpr std::size_t requests_per_task = 1024;
  std::vector<std::invoke_result_t<Render, const PredictQuestion &, const PredictAnswer &>> parts(
      requests.size());
  for_each_index(
      divide_up(static_cast<int>(requests.size()), requests_per_task), [&](std::size_t task) {
        PredictQuestion each = question;
        const std::size_t end = std::min(requests.size(), (task + 1) * requests_per_task);
        for (std::size_t index = task * requests_per_task; index < end; ++index) {
          each = about(std::move(each), requests[index]);
          parts[index] = render(each, answer_to(each));
        }
      });
  return parts;
}

/// With the block size or the budget that the answer chose.
Request request_of(const PredictQuestion &question, const PredictAnswer &answer) {
  Request request{
      .kernel = answer.prediction.kernel, .streams = question.streams, .beside = question.beside};
  request.kernel.mode = question.kernel.mode;
  return request;
}

std::vector<std::string> doubts_of(const PredictAnswer &answer) {
  std::vector<std::string> doubts = answer.prediction.doubts;
  if (answer.beside) {
    std::ranges::copy(answer.beside->second.doubts, std::back_inserter(doubts));
  }
  return doubts;
}

std::string limiter_cell(const analysis::Prediction &prediction, Vendor words) {
  return joined(limiter_names(prediction.occupancy, words), "+");
}

struct Row {
  std::vector<std::string> cells;
  std::vector<std::string> doubts;
};

Row table_row(const PredictQuestion &question, const PredictAnswer &answer) {
  const analysis::Prediction &first = answer.prediction;
  const Occupancy &alone = first.occupancy;
  const auto &beside = answer.beside;
  const analysis::Prediction &judged = beside ? beside->second : first;
  std::string advice = beside ? next_step_text(*beside) : next_step_text(first);
  if (!judged.occupancy.launchable()) {
    advice = "cannot launch: " + judged.why_unlaunchable;
  }
  Row row{request_cells(request_of(question, answer), first.vendor), doubts_of(answer)};
  row.cells.insert(
      row.cells.end(),
      {beside ? std::to_string(beside->first.blocks)
              : span_text(alone.blocks_per_cu_min, alone.blocks_per_cu),
       beside ? span_text(judged.occupancy.blocks_per_cu_min, judged.occupancy.blocks_per_cu) : "",
       beside ? "" : decimal(alone.waves_per_simd()),
       answer.device && !beside ? std::to_string(answer.device->on_these_streams.blocks) : "",
       row.doubts.empty() ? "" : "*", limiter_cell(judged, first.vendor), advice});
  return row;
}

std::string table_of(const PredictQuestion &question, std::span<const Request> requests) {
  const Architecture limits = in_mode(question.chip.architecture, requests.front().kernel.mode);
  const Vocabulary words = vocabulary_of(limits.vendor);
  std::vector<std::string> headings = request_headings(limits.vendor);
  headings.insert(headings.end(), {text("blocks per {}", name_of(limits.unit)), "second's blocks",
                                   text("{}s per {}", words.wave, words.simd), "blocks on device",
                                   "<", "<limiter", "<next step"});
  Table table{headings};
  std::set<std::string> footnotes;
  for (Row &row : rendered(question, requests, table_row)) {
    table.add(std::move(row.cells));
    for (const std::string &doubt : row.doubts) {
      footnotes.insert(text("* Uncertain: {}.\n", doubt));
    }
  }
  return heading_text(question, limits) + table.plain() + (footnotes.empty() ? "" : "\n") +
         joined(footnotes, "");
}

std::string answer_cells(const analysis::Prediction &prediction) {
  const Occupancy &occupancy = prediction.occupancy;
  return text("{},{},{},{},{},{}", occupancy.launchable(), occupancy.blocks_per_cu,
              occupancy.blocks_per_cu_min, occupancy.waves_per_cu(), occupancy.waves_per_simd(),
              limiter_cell(prediction, Vendor::amd));
}

/// Its columns are those of a file of predictions, so `validate` can score it.
std::string csv_of(const PredictQuestion &question, std::span<const Request> requests) {
  constexpr auto answer_keys =
      std::to_array<std::string_view>({"launchable", "blocks_per_cu", "blocks_per_cu_min",
                                       "waves_per_cu", "waves_per_simd", "limiters"});
  KeyColumns columns;
  for (const Request &request : requests) {
    columns.add_those_of(request);
  }
  const Architecture &record = question.chip.architecture;
  const DeviceIdentity device{.wave_size = record.wave_size};
  const auto row_of = [&](const PredictQuestion &each, const PredictAnswer &answer) {
    const Request request = request_of(each, answer);
    const std::string device_blocks =
        answer.device ? std::to_string(answer.device->on_these_streams.blocks) : "";
    const std::string beside =
        answer.beside ? text("{},{},{}", second_kernel_cells(request), answer.beside->first.blocks,
                             answer_cells(answer.beside->second))
                      : "";
    return text("{},{},{},{},{}{}\n", csv_cell(record.target),
                columns.cells(key_of(device, request)), answer_cells(answer.prediction),
                device_blocks, !doubts_of(answer).empty(), beside);
  };
  const std::string beside_headings =
      requests.front().beside ? text("{},beside_first_blocks_per_cu,beside_{}",
                                     second_kernel_headings(), joined(answer_keys, ",beside_"))
                              : "";
  return text("target,{},{},device_blocks,uncertain{}\n", columns.headings(),
              joined(answer_keys, ","), beside_headings) +
         joined(rendered(question, requests, row_of), "");
}

std::string json_of(const PredictQuestion &question, std::span<const Request> requests) {
  const auto line_of = [](const PredictQuestion &each, const PredictAnswer &answer) {
    return compact_json(predict_json(each, answer));
  };
  return "{\"predictions\": [\n" + joined(rendered(question, requests, line_of), ",\n") + "\n]}\n";
}

} // namespace

std::string predictions_list(const PredictQuestion &question, std::span<const Request> requests,
                             ListForm form) {
  if (form == ListForm::table) {
    return table_of(question, requests);
  }
  return form == ListForm::csv ? csv_of(question, requests) : json_of(question, requests);
}

} // namespace residency::report
