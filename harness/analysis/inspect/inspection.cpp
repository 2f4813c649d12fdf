#include "analysis/inspect/inspection.hpp"

#include "binary/kernel_pattern.hpp"
#include "binary/target_filter.hpp"
#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "util/error.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

#include <map>
#include <set>
#include <unordered_map>

namespace residency::analysis {
namespace {

/// A file that names a target is about that one. Any other is about whatever is inspected.
Chip chip_for(const std::string &target, const InspectOptions &options) {
  const std::optional<Chip> &from_file = options.constants;
  const bool uses_file = from_file && (!names_real_hardware(from_file->architecture.target) ||
                                       binary::runs_on(target, from_file->architecture.target));
  if (uses_file) {
    return *from_file;
  }
  // The limit on scratch depends on the number of CUs, which only a device has.
  const std::optional<Chip> device = find_device(options.target);
  return device && device->architecture.target == target ? *device : chip_named(target);
}

class Inspector {
public:
  Inspector(const InspectOptions &options, Inspection &inspection)
      : m_options(&options), m_inspection(&inspection) {}

  void add(const binary::ScannedObject &object, const binary::ScannedKernel &kernel,
           const std::string &target) {
    try {
      const std::size_t finding = finding_index(target_named(target), kernel.footprint);
      const auto [name, name_is_new] = m_names.try_emplace(kernel.symbol, m_names.size());
      if (name_is_new) {
        m_inspection->names.push_back({kernel.symbol});
      }
      m_inspection->entries.push_back({&object, name->second, finding});
    } catch (const InputError &error) {
      m_problems.insert(
          text("{}: {}: {}", printable(object.file), printable(object.target), error.what()));
    }
  }

  [[nodiscard]] const std::set<std::string> &problems() const { return m_problems; }

private:
  struct Target {
    Chip chip;
    std::map<binary::Footprint, std::size_t> findings{};
  };

  Target &target_named(const std::string &target) {
    if (const auto known = m_targets.find(target); known != m_targets.end()) {
      return known->second;
    }
    if (const auto unknown = m_unknown_targets.find(target); unknown != m_unknown_targets.end()) {
      throw InputError(unknown->second);
    }
    try {
      return m_targets.emplace(target, Target{chip_for(target, *m_options)}).first->second;
    } catch (const InputError &error) {
      m_unknown_targets.emplace(target, error.what());
      throw;
    }
  }

  std::size_t finding_index(Target &target, const binary::Footprint &footprint) {
    if (const auto found = target.findings.find(footprint); found != target.findings.end()) {
      return found->second;
    }
    m_inspection->findings.push_back(finding_for(footprint, target.chip, m_options->launch));
    return target.findings[footprint] = m_inspection->findings.size() - 1;
  }

  const InspectOptions *m_options;
  Inspection *m_inspection;
  std::map<std::string, Target> m_targets;
  std::map<std::string, std::string> m_unknown_targets; ///< With the message for each.
  std::unordered_map<std::string_view, std::size_t> m_names;
  std::set<std::string> m_problems;
};

} // namespace

Inspection inspect(binary::Scan scan, const std::vector<std::string> &paths,
                   const InspectOptions &options) {
  const binary::KernelPattern pattern{options.name_pattern};
  const binary::TargetFilter filter = binary::TargetFilter::named(options.target);
  Inspection inspection{std::move(scan)};
  Inspector inspector{options, inspection};
  filter.for_each_kernel(inspection.scan, [&](const auto &object, const auto &kernel) {
    // Generic code takes its register file from the device, not from the compiler.
    inspector.add(object, kernel, filter.target().empty() ? object.target : filter.target());
  });
  std::vector<std::string> &problems = inspection.scan.problems;
  problems.insert(problems.end(), inspector.problems().begin(), inspector.problems().end());

  std::vector<Inspection::Name> &names = inspection.names;
  for_each_index(names.size(), [&](std::size_t index) {
    names[index].demangled = binary::demangled(names[index].symbol);
  });
  if (!options.name_pattern.empty()) {
    std::vector<bool> matches;
    matches.reserve(names.size());
    for (const Inspection::Name &name : names) {
      matches.push_back(pattern.picks(name.demangled, name.symbol));
    }
    std::erase_if(inspection.entries,
                  [&](const Inspection::Entry &entry) { return !matches[entry.name]; });
  }
  if (inspection.entries.empty() && problems.empty()) {
    problems.push_back(text("{}: no kernel matches.{} It has code for {}", printable(joined(paths)),
                            pattern.syntax_remark(), targets_in(inspection.scan)));
  }

  std::vector<std::pair<double, double>> ranks;
  ranks.reserve(inspection.findings.size());
  for (const KernelFinding &finding : inspection.findings) {
    ranks.emplace_back(finding.prediction.share_of_slots(), finding.prediction.distance_to_next());
  }
  std::ranges::stable_sort(inspection.entries, {},
                           [&](const Inspection::Entry &entry) { return ranks[entry.finding]; });
  return inspection;
}

} // namespace residency::analysis
