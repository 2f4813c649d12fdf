#include "result/architecture_file.hpp"

#include "util/files.hpp"
#include "util/json_input.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>

namespace residency {
namespace {

constexpr int required = ArchitectureKey::required;
constexpr int registers = max_register_count;
constexpr int bytes = 1 << 24;

constexpr auto keys = std::to_array<ArchitectureKey>({
    {"wave_size", &Architecture::wave_size, required, 16, 128},
    {"simds_per_cu", &Architecture::simds_per_cu, required, 1, 8},
    {"waves_per_simd", &Architecture::waves_per_simd, required, 1, 64},
    {"threads_per_block", &Architecture::threads_per_block, 1024, 128, 1024},
    {"vgprs_per_simd", &Architecture::vgprs_per_simd, 0, 0, registers},
    {"vgpr_granule", &Architecture::vgpr_granule, 1, 1, 1024},
    {"vgprs_per_wave", &Architecture::vgprs_per_wave, 256, 16, 4096},
    {"sgprs_per_simd", &Architecture::sgprs_per_simd, 0, 0, registers},
    {"sgpr_granule", &Architecture::sgpr_granule, 1, 1, 1024},
    {"sgpr_reserve", &Architecture::sgpr_reserve, 0, 0, 1024},
    {"sgprs_per_wave", &Architecture::sgprs_per_wave, 112, 0, 1024},
    {"lds_per_cu", &Architecture::lds_per_cu, 0, 0, bytes},
    {"lds_per_block", &Architecture::lds_per_block, 0, 0, bytes},
    {"lds_granule", &Architecture::lds_granule, 1, 1, bytes},
    {"lds_reserve", &Architecture::lds_reserve, 0, 0, bytes},
    {"barriers_per_cu", &Architecture::barriers_per_cu, 0, 0, 1024},
    {"waves_per_engine_per_queue", &Architecture::waves_per_engine_per_queue, 0, 0, 1 << 20},
});

Architecture read_constants(const JsonValue &json) {
  std::vector<std::string> allowed{"agpr_file", "every_block_takes_a_barrier", "has_modes"};
  for (const ArchitectureKey &key : keys) {
    allowed.emplace_back(key.name);
  }
  json.allow_only(allowed);

  Architecture architecture;
  for (const ArchitectureKey &key : keys) {
    architecture.*key.member = key.left_out == required
                                   ? json.at(key.name).number(key.least, key.most)
                                   : json.number_or(key.name, key.left_out, key.least, key.most);
  }
  if (const auto agpr_file = json.find("agpr_file")) {
    architecture.agpr_file = agpr_file->choice<AgprFile>();
  }
  architecture.every_block_takes_a_barrier = json.boolean_or("every_block_takes_a_barrier", false);
  architecture.has_modes = json.boolean_or("has_modes", false);
  if (architecture.has_modes &&
      (architecture.wave_size != 32 || architecture.simds_per_cu % 2 != 0)) {
    json.reject("has_modes needs a wave_size of 32 and an even simds_per_cu");
  }
  return architecture;
}

} // namespace

std::span<const ArchitectureKey> architecture_keys() { return keys; }

JsonDocument parse_architecture_file(const std::string &path) {
  std::istringstream contents{read_text(path, 16 * mebibyte)};
  return {contents, path};
}

Chip read_chip(const JsonValue &file) {
  Chip chip{printable(file.at("name").string()), read_constants(file.at("architecture")),
            file.at("cus").number(1, max_chip_cus)};
  file.allow_only(std::vector<std::string>{"name", "target", "vendor", "unit", "cus",
                                           "shader_engines", "dies", "cus_per_engine",
                                           "hardware_queues", "architecture", "findings", "comment",
                                           "$schema", std::string{simulation_key}});

  Architecture &architecture = chip.architecture;
  architecture.target = printable(file.string_or("target", chip.name));
  const auto unit = file.find("unit");
  const Unit by_modes = architecture.has_modes ? Unit::wgp : Unit::cu;
  architecture.unit = unit ? unit->choice<Unit>() : by_modes;
  if (const auto vendor = file.find("vendor")) {
    architecture.vendor = vendor->choice<Vendor>();
  }
  chip.engines = file.number_or("shader_engines", 1, 1, chip.cus);
  chip.dies = file.number_or("dies", 1, 1, 16);
  chip.hardware_queues = file.number_or("hardware_queues", chip.hardware_queues, 1, 1024);
  if (chip.engines % chip.dies != 0) {
    file.reject("shader_engines, which counts those of all dies, must be a multiple of dies");
  }
  if (const auto sizes = file.find("cus_per_engine")) {
    if (std::cmp_equal(sizes->size(), chip.engines)) {
      chip.cus_per_engine = sizes->numbers(1, chip.cus);
    }
    if (std::reduce(chip.cus_per_engine.begin(), chip.cus_per_engine.end()) != chip.cus) {
      sizes->reject(text("expected {} numbers that add up to {}", chip.engines, chip.cus));
    }
  }
  return chip;
}

Json architecture_json(const Chip &chip) {
  const Architecture &architecture = chip.architecture;
  Json constants;
  for (const ArchitectureKey &key : keys) {
    if (architecture.*key.member != key.left_out) {
      constants[std::string{key.name}] = architecture.*key.member;
    }
  }
  constants["agpr_file"] = name_of(architecture.agpr_file);
  constants["every_block_takes_a_barrier"] = architecture.every_block_takes_a_barrier;
  constants["has_modes"] = architecture.has_modes;
  return {{"name", chip.name},
          {"target", architecture.target},
          {"vendor", name_of(architecture.vendor)},
          {"unit", name_of(architecture.unit)},
          {"cus", chip.cus},
          {"shader_engines", std::max(1, chip.engines)},
          {"dies", chip.dies},
          {"cus_per_engine", engine_sizes(chip)},
          {"hardware_queues", chip.hardware_queues},
          {"architecture", constants}};
}

} // namespace residency
