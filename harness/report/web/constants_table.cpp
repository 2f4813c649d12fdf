#include "report/web/constants_table.hpp"

#include "util/text.hpp"

namespace residency::report {
namespace {

using analysis::Confidence;

std::string label_of(Constant constant, const DeviceIdentity &device) {
  const Vocabulary words = vocabulary_of(device.vendor);
  const std::string_view unit = name_of(device.unit);
  const std::string vgprs = capitalised(vgprs_axis->words(device.vendor).unit) + 's';
  const std::string lds = capitalised(words.lds);
  switch (constant) {
  case Constant::wave_size:
    return text("Threads in a {}", words.wave);
  case Constant::simds_per_cu:
    return text("{}s per {}", capitalised(words.simd), unit);
  case Constant::waves_per_simd:
    return text("{} slots per {}", capitalised(words.wave), words.simd);
  case Constant::threads_per_block:
    return "Most threads in a block";
  case Constant::vgprs_per_simd:
    return text("{} per lane of a {}", vgprs, words.simd);
  case Constant::vgpr_granule:
    return text("{} come in steps of", vgprs);
  case Constant::sgprs_per_simd:
    return "SGPRs per SIMD";
  case Constant::sgpr_granule:
    return "SGPRs come in steps of";
  case Constant::sgpr_reserve:
    return "SGPRs added to each wave";
  case Constant::lds_per_cu:
    return text("{} bytes per {}", lds, unit);
  case Constant::lds_per_block:
    return text("Most {} bytes in a block", words.lds);
  case Constant::lds_granule:
    return text("{} comes in steps of", lds);
  case Constant::lds_reserve:
    return text("{} bytes added to each block", lds);
  case Constant::barriers_per_cu:
    return text("Most blocks per {}{}", unit,
                device.vendor == Vendor::nvidia ? "" : ", of over one wave");
  case Constant::waves_per_engine_per_queue:
    return "Most waves from one queue in a shader engine";
  default:
    return std::string{name_of(constant)};
  }
}

/// Empty if the fit adds nothing.
std::string fit_text(const analysis::Finding &finding, std::string_view found) {
  if (finding.confidence == Confidence::unique) {
    return text("{}: no other value fits.", found);
  }
  if (finding.confidence == Confidence::assumed) {
    return "As the runtime or the target's name has it.";
  }
  if (finding.confidence == Confidence::contradictory) {
    return text("Contradicted: no value explains {}.",
                counted(std::ssize(finding.points), "point"));
  }
  if (finding.confidence != Confidence::ambiguous || finding.candidates.empty()) {
    return {};
  }
  if (finding.may_be_higher) {
    return text("{} to be {} or more.", found, *finding.candidates.begin());
  }
  constexpr std::size_t most_listed = 4;
  return finding.candidates.size() <= most_listed
             ? text("{} to be one of {}.", found, joined(finding.candidates))
             : text("{} to be from {} to {}.", found, *finding.candidates.begin(),
                    *finding.candidates.rbegin());
}

std::string evidence_text(const analysis::ConstantEvidence &evidence, bool is_simulated) {
  std::vector<std::string> sentences{
      evidence.fitted ? fit_text(*evidence.fitted, is_simulated ? "Simulated" : "Measured") : ""};
  if (evidence.points_at_limit > 0 && !evidence.is_ruled_out) {
    sentences.push_back(text("It alone limited {}.", counted(evidence.points_at_limit, "point")));
  }
  if (evidence.is_ruled_out) {
    sentences.push_back(evidence.model_value
                            ? text("That rules out the model's {}.", *evidence.model_value)
                            : "The model has no such limit.");
  }
  std::erase(sentences, "");
  if (sentences.empty()) {
    sentences.emplace_back("Not tested here.");
  }
  if (!evidence.doubt.empty()) {
    sentences.push_back(text("Uncertain: {}.", evidence.doubt));
  }
  return joined(sentences, " ");
}

std::optional<int> value_of(const analysis::ConstantEvidence &evidence) {
  const bool is_the_fit_s = evidence.is_ruled_out || !evidence.model_value;
  return is_the_fit_s && evidence.fitted ? evidence.fitted->value : evidence.model_value;
}

} // namespace

Table constants_table(const analysis::DataSheet &sheet, const DeviceIdentity &device,
                      bool is_simulated) {
  Table table{{"<constant", "value", "<evidence"}};
  for (const analysis::ConstantEvidence &evidence : sheet.constants) {
    const std::optional<int> value = value_of(evidence);
    table.add({label_of(evidence.constant, device), value ? std::to_string(*value) : "none",
               evidence_text(evidence, is_simulated)});
  }
  return table;
}

} // namespace residency::report
