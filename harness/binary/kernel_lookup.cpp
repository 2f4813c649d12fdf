#include "binary/kernel_lookup.hpp"

#include <cxxabi.h>

#include <map>
#include <memory>
#include <set>

namespace residency::binary {

std::string demangled(std::string_view symbol) {
  const std::string mangled{symbol};
  // Without the check, a kernel named "f" would be read as the type float.
  const std::unique_ptr<char, decltype(&std::free)> name{
      mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr)
                                : nullptr,
      std::free};
  return name ? name.get() : mangled;
}

bool runs_on(const std::string &built_for, const std::string &target) {
  if (!built_for.ends_with("-generic") || target.ends_with("-generic")) {
    return built_for == target;
  }
  const Isa family = Isa::parse(built_for.c_str());
  const Isa isa = Isa::parse(target.c_str());
  return family.major == isa.major && family.agpr_file() == isa.agpr_file() &&
         (isa.major == 11 || family.minor == isa.minor);
}

std::string targets_in(const Scan &scan) {
  std::set<std::string> targets;
  for (const ScannedObject &object : scan.objects) {
    targets.insert(object.target);
  }
  return joined(targets);
}

Kernel resources_like(const std::string &path, const std::string &name, const std::string &target) {
  const Scan scan = scan_binaries({path});
  if (!scan.problems.empty()) {
    throw InputError(scan.problems.front());
  }
  // By how well the name fits: whole, or up to its arguments, and then anywhere.
  std::array<std::map<Kernel, std::string>, 2> matches;
  std::vector<std::string> known;
  for (const ScannedObject &object : scan.objects) {
    for (const ScannedKernel &kernel : std::span{object.kernels}.first(
             runs_on(object.target, target) ? object.kernels.size() : 0)) {
      const std::string full = demangled(kernel.symbol);
      const std::string &head = known.emplace_back(full.substr(0, full.find('(')));
      if (name == kernel.symbol || name == full || name == head || head == "void " + name) {
        matches[0].emplace(kernel.allocated, full);
      } else if (full.find(name) != std::string::npos) {
        matches[1].emplace(kernel.allocated, full);
      }
    }
  }
  if (known.empty()) {
    throw InputError(text("{} has no code for {}, only for {}", path, target, targets_in(scan)));
  }
  const auto &best = matches[matches[0].empty() ? 1 : 0];
  if (best.empty()) {
    throw InputError(text("{} has no kernel {} for {}.{} `residency inspect` lists them", path,
                          in_quotes(name), target, suggestion(name, known)));
  }
  if (best.size() > 1) {
    throw InputError(
        text("--kernel {} fits {} kernels with different resources, such as\n  {}\n  {}\nGive one "
             "whole name or symbol, as `residency inspect --json` prints them",
             in_quotes(name), best.size(), printable(best.begin()->second),
             printable(best.rbegin()->second)));
  }
  return best.begin()->first;
}

} // namespace residency::binary
