#pragma once

#include "analysis/judge.hpp"
#include "util/json_writer.hpp"

#include <string>

namespace residency::report {

/// "NVIDIA H100 (sm_90, 132 SMs)"
std::string device_text(const DeviceIdentity &device);

/// "NVIDIA H100 (sm_90, 132 SMs), measured with CUDA 13.0". It says so if the result is simulated.
std::string headline(const Result &result);

/// Says how many points the runtime refused. Empty if none.
std::string refusals_sentence(long long refused, long long points);
inline std::string refusals_sentence(const Result &result) {
  return refusals_sentence(refused_by_runtime(result), std::ssize(result.points));
}

/// What was measured, how and with what. Parts that are not known are left out.
std::vector<std::pair<std::string, std::string>> provenance_of(const Result &result);

/// The names of a point's marks, with spaces between.
std::string marks_text(const Point &point);

/// A mark in words that need no glossary.
std::string_view meaning_of(Mark mark);

/// "wave64 CU", or nothing for the default.
std::string mode_text(Mode mode);

/// The headings and cells that say which point a row is about.
std::vector<std::string> request_headings(Vendor vendor);
std::vector<std::string> request_cells(const Request &request, Vendor vendor);

/// "block=256,lds=12288", as --beside takes it.
std::string kernel_as_typed(const Beside &beside, Vendor vendor);

void write_request(JsonWriter &json, const DeviceIdentity &device, const Request &request);

/// "256 threads, 1 stream, 8 VGPRs". An axis at 0 is left out.
std::string request_text(const Request &request, Vendor vendor);

/// The measured blocks per CU: exact where the locations are known, the fullest CU's in a trace,
/// and otherwise a mean. Of two kernels it is the second's, where the first held most.
std::string measured_text(const Point &point, const analysis::Judge &judge);

/// Says whether an architecture file gave the model its constants. Empty if none was given.
std::string constants_sentence(const Result &result, const analysis::Judge &judge);

} // namespace residency::report
