#include "import/profile/recorded_gpu.hpp"

#include "hardware/catalogue.hpp"
#include "hardware/targets.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace residency::imports {
namespace {

std::optional<Chip> device_of(const RecordedGpu &gpu) {
  return gpu.product.empty() ? std::nullopt : find_device(gpu.product);
}

/// The GPU with that number, or else every one that it could be.
std::vector<RecordedGpu> candidates_for(long long id, std::vector<RecordedGpu> gpus) {
  const auto is_another = [&](const RecordedGpu &gpu) { return gpu.id != id; };
  if (!std::ranges::all_of(gpus, is_another)) {
    std::erase_if(gpus, is_another);
  }
  return gpus;
}

[[noreturn]] void ask_for_target(const std::vector<RecordedGpu> &gpus, const std::string &file) {
  std::set<std::string> kinds;
  for (const RecordedGpu &gpu : gpus) {
    const std::optional<Architecture> architecture = architecture_of(gpu);
    const std::string &printed = gpu.target.empty() ? gpu.product : gpu.target;
    kinds.insert(architecture ? chip_of(gpu, *architecture).name : in_quotes(printed));
  }
  // A lone GPU with no name is as good as no record.
  if (kinds.erase("''") > 0 && !kinds.empty()) {
    kinds.insert("one with no name");
  }
  std::string problem =
      "does not name its GPU, and no agent_info.csv or sysinfo.csv beside it does";
  if (!kinds.empty()) {
    problem = kinds.size() == 1
                  ? text("is from a {}, which is no known target", *kinds.begin())
                  : text("does not say which GPU ran its kernels: {}", joined(kinds, " or "));
  }
  throw InputError(
      text("{} {}. Name the GPU with --target, such as --target mi300x", file, problem));
}

bool has_target_of(std::span<const Chip> chips, const Chip &wanted) {
  return std::ranges::any_of(chips, [&](const Chip &chip) {
    return chip.architecture.target == wanted.architecture.target;
  });
}

GpuChoice choose_named(const Chip &named, std::span<const Chip> recorded) {
  const auto agrees = [&](const Chip &chip) {
    return has_target_of({&chip, 1}, named) && (chip.cus == 0 || chip.cus == named.cus);
  };
  if (recorded.empty() || std::ranges::any_of(recorded, agrees)) {
    return {named};
  }
  const Architecture &architecture = recorded.front().architecture;
  if (!has_target_of(recorded, named)) {
    // Another target would have other code, with other registers.
    return {.warning = text("has launches on {}, which --target {} leaves out", architecture.target,
                            named.name)};
  }
  return {named, text("is from a GPU with {}, and --target puts {} in its place",
                      counted(recorded.front().cus, name_of(architecture.unit)), named.name)};
}

} // namespace

std::optional<Architecture> architecture_of(const RecordedGpu &gpu) {
  if (!gpu.target.empty()) {
    return find_target(gpu.target);
  }
  const std::optional<Chip> device = device_of(gpu);
  return device ? std::optional{device->architecture} : std::nullopt;
}

Chip chip_of(const RecordedGpu &gpu, const Architecture &architecture) {
  const int cus_per_unit = physical_cus_in(architecture.unit);
  const int units = gpu.cus ? *gpu.cus / cus_per_unit : gpu.units.value_or(0);
  // A partition has its product's name, and fewer CUs.
  const std::optional<Chip> known = device_of(gpu);
  if (known && known->architecture.target == architecture.target &&
      (units == 0 || units == known->cus || units == known->cus * cus_per_unit)) {
    return *known;
  }
  Chip chip{architecture.target, architecture, units};
  chip.dies = std::max(1, gpu.dies.value_or(1));
  const int engines = gpu.engines.value_or(0);
  if (engines > 0 && engines <= units && engines % chip.dies == 0) {
    chip.engines = engines;
  }
  return chip;
}

bool is_same_kind(const Chip &one, const Chip &other) {
  return one.name == other.name && one.cus == other.cus;
}

GpuChoice choose_chip(long long id, const std::vector<RecordedGpu> &gpus,
                      const std::optional<Chip> &named, const std::string &file) {
  const std::vector<RecordedGpu> candidates = candidates_for(id, gpus);
  std::vector<Chip> chips;
  for (const RecordedGpu &gpu : candidates) {
    if (const std::optional<Architecture> architecture = architecture_of(gpu)) {
      chips.push_back(chip_of(gpu, *architecture));
    } else if (named) {
      chips.push_back(chip_of(gpu, named->architecture));
    } else {
      ask_for_target(candidates, file);
    }
  }
  if (named && (chips.empty() || named->cus > 0 || !has_target_of(chips, *named))) {
    return choose_named(*named, chips);
  }
  std::erase_if(chips,
                [&](const Chip &chip) { return named && !has_target_of({&chip, 1}, *named); });
  const auto differs = [&](const Chip &chip) { return !is_same_kind(chip, chips.front()); };
  if (chips.empty() || std::ranges::any_of(chips, differs)) {
    ask_for_target(candidates, file);
  }
  return {chips.front()};
}

} // namespace residency::imports
