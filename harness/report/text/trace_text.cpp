#include "report/text/trace_text.hpp"

#include "report/text/descriptions.hpp"
#include "report/text/short_name.hpp"
#include "report/text/table.hpp"
#include "util/text.hpp"

namespace residency::report {
namespace {

std::string limit_sentence(const Point &point) {
  if (point.has(Mark::damaged)) {
    return text("DAMAGED: {}. The peak may be too high, so it judges no calculator.",
                point.reason());
  }
  if (point.has(Mark::preempted)) {
    return text("PREEMPTED: {}. The peak is only a lower bound.", point.reason());
  }
  return point.saturated() ? "A limit was reached: blocks waited for room."
                           : "No limit was reached, so the peak is only a lower bound.";
}

std::string model_sentence(const Point &point, const analysis::Judge &judge) {
  const std::optional<Occupancy> model = judge.model_of(point.request);
  const std::optional<analysis::Trial> trial = judge.trial_of(point);
  if (!model || !trial) {
    return {};
  }
  const Vendor vendor = judge.device().vendor;
  const analysis::Verdict verdict = judge.verdict(*trial, model->blocks_per_cu);
  return text("The model allows {} ({}), limited by {}: {}.",
              counted(model->waves_per_cu(), vocabulary_of(vendor).wave),
              counted(model->blocks_per_cu, "block"),
              joined(limiter_names(*model, vendor), " and "),
              verdict == analysis::Verdict::lower_bound ? "neither confirmed nor refuted"
                                                        : name_of(verdict));
}

std::string assumption_text(const Axis &axis, const Request &request, Vendor vendor) {
  const std::string_view lds = vocabulary_of(vendor).lds;
  if (&axis == lds_axis) {
    return text("no {}{}", axis.of(request) == 0 ? "" : "dynamic ", lds);
  }
  if (&axis == block_axis) {
    return "the largest block that the binary allows";
  }
  if (axis.kind == AxisKind::mode) {
    return request.kernel.mode.cu_mode ? "wave32" : "wave32 in WGP mode";
  }
  return text("too few {} to matter", axis.words(vendor).label);
}

std::string peaks_text(const TracePeak &trace, std::string_view unit, Vendor vendor) {
  const bool has_dies = trace.cus.front().die != trace.cus.back().die;
  Table table{
      {"die", "engine", text("<most {}s at once on each {}", vocabulary_of(vendor).wave, unit)}};
  for (auto first = trace.cus.begin(); first != trace.cus.end();) {
    std::string peaks;
    auto cu = first;
    for (; cu != trace.cus.end() && cu->die == first->die && cu->engine == first->engine; ++cu) {
      peaks += text("{:2} ", cu->peak_waves);
    }
    table.add({has_dies ? std::to_string(first->die) : "", std::to_string(first->engine), peaks});
    first = cu;
  }
  return table.plain();
}

} // namespace

std::string short_name_of(const TracePeak &trace) {
  constexpr std::size_t longest = 40;
  return short_kernel_name(trace.kernel_name, longest);
}

std::string assumptions_sentence(const Point &point, Vendor vendor) {
  if (point.trace() == nullptr || point.trace()->assumed.empty()) {
    return {};
  }
  std::vector<std::string> assumptions;
  for (const Axis *axis : point.trace()->assumed) {
    assumptions.push_back(
        text("{} (--{})", assumption_text(*axis, point.request, vendor), axis->amd.heading));
  }
  return text("Assumed, since the trace does not say: {}.", joined(assumptions, "; "));
}

std::vector<std::string> trace_sentences(const Point &point, const analysis::Judge &judge) {
  const TracePeak &trace = *point.trace();
  const DeviceIdentity &device = judge.device();
  const std::string_view wave = vocabulary_of(device.vendor).wave;
  const std::string_view unit = name_of(unit_in(device, point.request.kernel.mode));
  const Distribution::Bin fullest = trace.waves_per_cu.bins.back();
  std::vector<std::string> sentences{
      text("{}{}{}.", shortened(trace.kernel_name, 80), trace.kernel_name.empty() ? "" : ": ",
           request_text(point.request, device.vendor)),
      text("{} ran on {}. The peak is {}, on {} of them.", counted(trace.traced_waves, wave),
           counted(std::ssize(trace.cus), unit), counted(fullest.count, wave), fullest.cus),
      limit_sentence(point), model_sentence(point, judge),
      assumptions_sentence(point, device.vendor)};
  std::erase(sentences, "");
  return sentences;
}

std::string trace_text(const Point &point, const analysis::Judge &judge) {
  const DeviceIdentity &device = judge.device();
  std::string lines;
  for (const std::string &sentence : trace_sentences(point, judge)) {
    lines += wrapped(sentence);
  }
  const std::string_view unit = name_of(unit_in(device, point.request.kernel.mode));
  return text("{}\n{}", lines, peaks_text(*point.trace(), unit, device.vendor));
}

} // namespace residency::report
