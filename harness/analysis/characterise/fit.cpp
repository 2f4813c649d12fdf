#include "analysis/characterise/fit.hpp"

#include "result/architecture_file.hpp"

namespace residency {

std::string key_for(int Architecture::*member) {
  return std::string{
      std::ranges::find(architecture_keys(), member, &ArchitectureKey::member)->name};
}

Constant one_of(std::string key, int value, std::set<int> candidates,
                std::vector<std::size_t> points) {
  candidates.insert(value);
  return {std::move(key), candidates.size() == 1 ? Confidence::unique : Confidence::ambiguous,
          value,          {candidates.begin(), candidates.end()},
          false,          std::move(points)};
}

int value_of(const Chip &chip, std::string_view key) {
  const Architecture &architecture = chip.architecture;
  if (key == "hardware_queues") {
    return chip.hardware_queues;
  }
  if (key == "agpr_file") {
    return static_cast<int>(architecture.agpr_file);
  }
  if (key == "every_block_takes_a_barrier") {
    return architecture.every_block_takes_a_barrier ? 1 : 0;
  }
  return architecture.*std::ranges::find(architecture_keys(), key, &ArchitectureKey::name)->member;
}

} // namespace residency
