#include "analysis/inspection.hpp"

#include "binary/kernel_lookup.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "util/parallel.hpp"

#include <regex.h>

#include <map>
#include <set>
#include <unordered_map>

namespace residency::analysis {
namespace {

/// POSIX's, because std::regex is slow and overflows the stack on long template names.
class Pattern {
public:
  explicit Pattern(const std::string &pattern) {
    if (const int status = regcomp(&m_regex, pattern.c_str(), REG_EXTENDED | REG_NOSUB);
        status != 0) {
      std::array<char, 200> reason{};
      regerror(status, &m_regex, reason.data(), reason.size());
      throw InputError(
          text("--kernel {} is not a regular expression: {}", in_quotes(pattern), reason.data()));
    }
  }
  Pattern(const Pattern &) = delete;
  Pattern &operator=(const Pattern &) = delete;
  ~Pattern() { regfree(&m_regex); }

  [[nodiscard]] bool is_in(const std::string &name) const {
    return regexec(&m_regex, name.c_str(), 0, nullptr, 0) == 0;
  }

private:
  regex_t m_regex{};
};

std::vector<std::string> notes_on(const binary::ScannedKernel &kernel,
                                  const Prediction &prediction) {
  std::vector<std::string> notes;
  for (const auto &[amount, kind] :
       {std::pair{&Kernel::vgprs, "VGPRs"}, {&Kernel::agprs, "AGPRs"}, {&Kernel::sgprs, "SGPRs"}}) {
    if (kernel.allocated.*amount > kernel.stated.*amount) {
      notes.push_back(
          text("the metadata understates {}: it says {}, and the descriptor allocates {}", kind,
               kernel.stated.*amount, kernel.allocated.*amount));
    }
  }
  constexpr int scratch_waves_per_cu =
      32; // ROCr's max_slots_scratch_cu, wherever it has been seen.
  const int scratch_waves = scratch_waves_per_cu * (prediction.unit == Unit::wgp ? 2 : 1);
  if (kernel.scratch_bytes > 0 || kernel.has_dynamic_stack) {
    notes.push_back(prediction.occupancy.waves_per_cu() > scratch_waves
                        ? text("uses scratch, so the runtime may allow only {} waves per {}",
                               scratch_waves, name_of(prediction.unit))
                        : "uses scratch");
  }
  if (kernel.may_split_blocks) {
    notes.emplace_back("tg_split lets a block span CUs, which the model does not cover");
  }
  return notes;
}

Inspection::Finding finding_for(const binary::ScannedKernel &scanned, const Chip &chip,
                                const InspectOptions &options) {
  Kernel kernel = scanned.allocated;
  kernel.block = options.block.value_or(kernel.block);
  kernel.lds_bytes += options.dynamic_lds_bytes;
  // A descriptor can round the SGPRs up past what a wave can name.
  Chip limits = chip;
  limits.architecture.sgprs_per_wave = std::max(chip.architecture.sgprs_per_wave, kernel.sgprs);
  limits.architecture.threads_per_block =
      std::min(chip.architecture.threads_per_block, scanned.max_block);
  Prediction prediction = prediction_for(Estimator::of_model(limits, kernel.mode), kernel);
  if (kernel.block > scanned.max_block) {
    prediction.why_unlaunchable = text("its launch bound is {} threads", scanned.max_block);
  }
  return {&scanned, prediction, notes_on(scanned, prediction)};
}

class Inspector {
public:
  Inspector(const InspectOptions &options, Inspection &inspection)
      : m_options(&options), m_inspection(&inspection) {
    if (!options.target.empty()) {
      const std::string name = lower_case(options.target);
      const bool is_amd_target = Isa::parse(name.c_str()).major != 0;
      m_wanted_target = is_amd_target ? std::string{without_features(name)}
                                      : chip_named(name).architecture.target;
      m_wanted_features = is_amd_target ? name.substr(m_wanted_target.size()) : "";
    }
  }

  void add(const binary::ScannedObject &object) {
    if (!m_wanted_target.empty() && !binary::runs_on(object.target, m_wanted_target)) {
      return;
    }
    if (!m_wanted_features.empty() && !object.features.empty() &&
        object.features.find(m_wanted_features) == std::string::npos) {
      return;
    }
    // Generic code takes its register file from the device, not from the compiler.
    const std::string &target = m_wanted_target.empty() ? object.target : m_wanted_target;
    try {
      Target &known = target_named(target);
      for (const binary::ScannedKernel &kernel : object.kernels) {
        const auto [name, name_is_new] = m_names.try_emplace(kernel.symbol, m_names.size());
        if (name_is_new) {
          m_inspection->names.push_back({kernel.symbol});
        }
        m_inspection->entries.push_back({&object, name->second, finding_index(known, kernel)});
      }
    } catch (const InputError &error) {
      m_problems.insert(text("{}: {}: {}", printable(object.file), object.target, error.what()));
    }
  }

  [[nodiscard]] const std::set<std::string> &problems() const { return m_problems; }

private:
  using FindingKey = std::tuple<Kernel, Kernel, int, int, bool, bool>;
  struct Target {
    Chip chip;
    std::map<FindingKey, std::size_t> findings{};
  };

  Target &target_named(const std::string &target) {
    if (!m_targets.contains(target)) {
      // A file that names a target is about that one. Any other is about whatever is inspected.
      const auto &constants = m_options->constants;
      const bool use_file =
          constants && (binary::runs_on(target, constants->architecture.target) ||
                        Isa::parse(constants->architecture.target.c_str()).major == 0);
      m_targets.emplace(target, Target{use_file ? *constants : chip_named(target)});
    }
    return m_targets.at(target);
  }

  std::size_t finding_index(Target &target, const binary::ScannedKernel &kernel) {
    const FindingKey key{kernel.allocated,         kernel.stated,
                         kernel.max_block,         kernel.scratch_bytes,
                         kernel.has_dynamic_stack, kernel.may_split_blocks};
    if (const auto found = target.findings.find(key); found != target.findings.end()) {
      return found->second;
    }
    m_inspection->findings.push_back(finding_for(kernel, target.chip, *m_options));
    return target.findings[key] = m_inspection->findings.size() - 1;
  }

  const InspectOptions *m_options;
  Inspection *m_inspection;
  std::string m_wanted_target;
  std::string m_wanted_features;
  std::map<std::string, Target> m_targets;
  std::unordered_map<std::string_view, std::size_t> m_names;
  std::set<std::string> m_problems;
};

} // namespace

std::vector<Inspection::Entry> entries_below(const Inspection &inspection, double waves_per_simd) {
  std::vector<Inspection::Entry> below;
  std::ranges::copy_if(
      inspection.entries, std::back_inserter(below), [&](const Inspection::Entry &entry) {
        return inspection.prediction_of(entry).occupancy.waves_per_simd() < waves_per_simd;
      });
  return below;
}

Inspection inspect(const std::vector<std::string> &paths, const InspectOptions &options) {
  const Pattern pattern{options.name_pattern};
  Inspection inspection;
  Inspector inspector{options, inspection};
  inspection.scan = binary::scan_binaries(paths);
  std::vector<std::string> &problems = inspection.scan.problems;
  for (const binary::ScannedObject &object : inspection.scan.objects) {
    inspector.add(object);
  }
  problems.insert(problems.end(), inspector.problems().begin(), inspector.problems().end());

  std::vector<Inspection::Name> &names = inspection.names;
  for_each_index(names.size(), [&](std::size_t index) {
    names[index].demangled = binary::demangled(names[index].symbol);
  });
  if (!options.name_pattern.empty()) {
    std::vector<bool> matches;
    matches.reserve(names.size());
    for (const Inspection::Name &name : names) {
      matches.push_back(pattern.is_in(name.demangled) || pattern.is_in(std::string{name.symbol}));
    }
    std::erase_if(inspection.entries,
                  [&](const Inspection::Entry &entry) { return !matches[entry.name]; });
  }
  if (inspection.entries.empty() && problems.empty()) {
    problems.push_back(text("{}: no kernel matches. It has code for {}", printable(joined(paths)),
                            targets_in(inspection.scan)));
  }

  std::vector<std::pair<double, double>> ranks;
  ranks.reserve(inspection.findings.size());
  for (const Inspection::Finding &finding : inspection.findings) {
    ranks.emplace_back(finding.prediction.share_of_slots(), finding.prediction.distance_to_next());
  }
  std::ranges::stable_sort(inspection.entries, {},
                           [&](const Inspection::Entry &entry) { return ranks[entry.finding]; });
  return inspection;
}

} // namespace residency::analysis
