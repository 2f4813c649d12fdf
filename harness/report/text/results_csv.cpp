#include "report/text/results_csv.hpp"

#include "analysis/judge.hpp"
#include "report/text/descriptions.hpp"
#include "result/point_key.hpp"
#include "util/escape.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

/// Waves, blocks, the least and most on a CU, and the runtime's answer.
std::string observed_cells(const Point &point) {
  const Totals *totals = point.totals();
  const Locations *locations = point.locations();
  const std::string counts = totals != nullptr ? text("{},{}", totals->waves, totals->blocks) : ",";
  const std::string per_cu = locations != nullptr ? text("{},{}", locations->blocks_per_cu.min(),
                                                         locations->blocks_per_cu.max())
                                                  : ",";
  const std::string runtime =
      point.runtime_blocks_per_cu ? std::to_string(*point.runtime_blocks_per_cu) : "";
  return text("{},{},{}", counts, per_cu, runtime);
}

/// The model's blocks, its waves on the device, its limiter and its verdict.
std::string model_cells(const Point &point, const analysis::Judge &judge) {
  const std::optional<Occupancy> model = judge.model_of(point);
  if (!model) {
    return ",,,";
  }
  const std::optional<analysis::Trial> trial = judge.trial_of(point);
  const std::string of_one_kernel = point.request.beside
                                        ? ","
                                        : text("{},{}", model->blocks_per_cu,
                                               judge.comparable_waves(point, model->blocks_per_cu));
  return text("{},{},{}", of_one_kernel, judge.limiter_text(point.request, *model),
              trial ? name_of(judge.verdict(*trial, model->blocks_per_cu)) : "");
}

std::string beside_headings() {
  return second_kernel_headings() +
         ",beside_blocks,beside_blocks_per_cu_min,beside_blocks_per_cu_max,"
         "beside_cus_with_both,beside_model_blocks_per_cu";
}

std::string beside_cells(const Point &point, const analysis::Judge &judge) {
  const BesideCount *count = point.beside();
  const Distribution per_cu = count != nullptr ? count->blocks_per_cu() : Distribution{};
  const std::optional<Occupancy> model =
      point.request.beside ? judge.model_of(point) : std::nullopt;
  return text("{},{},{},{}", second_kernel_cells(point.request),
              count != nullptr ? std::to_string(count->blocks) : "",
              count == nullptr || per_cu.bins.empty()
                  ? ",,"
                  : text("{},{},{}", per_cu.min(), per_cu.max(), count->cus_with_both()),
              model ? std::to_string(model->blocks_per_cu) : "");
}

} // namespace

std::string results_csv(const std::vector<const Result *> &results,
                        const std::optional<Chip> &constants) {
  KeyColumns columns;
  bool has_two_kernels = false;
  for (const Result *result : results) {
    columns.add_those_of(*result);
    has_two_kernels =
        has_two_kernels || std::ranges::any_of(result->points, [](const Point &point) {
          return point.request.beside.has_value();
        });
  }
  std::string csv = text("device,target,origin,probe,{},status,saturated,"
                         "waves,blocks,blocks_per_cu_min,blocks_per_cu_max,runtime_blocks_per_cu,"
                         "model_blocks_per_cu,model_waves,limiter,verdict,marks{}\n",
                         columns.headings(), has_two_kernels ? beside_headings() : "");
  for (const Result *result : results) {
    const DeviceIdentity &device = result->device;
    const analysis::Judge judge{*result, constants};
    const std::string start =
        text("{},{},{}", csv_cell(device.name), csv_cell(device.target), name_of(result->origin));
    for (const Point &point : result->points) {
      csv += text("{},{},{},{},{},{},{},{}{}\n", start, name_of(point.request.probe),
                  columns.cells(key_of(device, point.request)), name_of(point.status()),
                  point.saturated(), observed_cells(point), model_cells(point, judge),
                  marks_text(point), has_two_kernels ? beside_cells(point, judge) : "");
    }
  }
  return csv;
}

} // namespace residency::report
