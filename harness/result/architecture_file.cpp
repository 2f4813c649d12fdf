#include "result/architecture_file.hpp"

#include "hardware/constants.hpp"
#include "hardware/targets.hpp"
#include "util/files.hpp"
#include "util/json_input.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <numeric>
#include <sstream>
#include <utility>

namespace residency::inline result {
namespace {

struct ArchitectureKey {
  Constant constant;
  int least;
  int most;
  bool is_required = false;
};

constexpr int registers = max_register_count;
constexpr int bytes = 1 << 24;

constexpr auto keys = std::to_array<ArchitectureKey>({
    {Constant::wave_size, 16, 128, /*is_required=*/true},
    {Constant::simds_per_cu, 1, 8, /*is_required=*/true},
    {Constant::waves_per_simd, 1, 64, /*is_required=*/true},
    {Constant::threads_per_block, 128, 1024},
    {Constant::vgprs_per_simd, 0, registers},
    {Constant::vgpr_granule, 1, 1024},
    {Constant::vgprs_per_wave, 16, 4096},
    {Constant::sgprs_per_simd, 0, registers},
    {Constant::sgpr_granule, 1, 1024},
    {Constant::sgpr_reserve, 0, 1024},
    {Constant::sgprs_per_wave, 0, 1024},
    {Constant::lds_per_cu, 0, bytes},
    {Constant::lds_per_block, 0, bytes},
    {Constant::lds_granule, 1, bytes},
    {Constant::lds_reserve, 0, bytes},
    {Constant::barriers_per_cu, 0, 1024},
    {Constant::waves_per_engine_per_queue, 0, 1 << 20},
});

/// What the keys that are left out mean.
Architecture unless_given() { return {.sgprs_per_wave = 112}; }

Architecture read_constants(const JsonValue &json) {
  std::vector<std::string> allowed{"agpr_file", "every_block_takes_a_barrier", "has_modes"};
  for (const ArchitectureKey &key : keys) {
    allowed.emplace_back(name_of(key.constant));
  }
  json.allow_only(allowed);

  Architecture architecture = unless_given();
  for (const ArchitectureKey &key : keys) {
    const std::string_view name = name_of(key.constant);
    if (const auto given = key.is_required ? json.at(name) : json.find(name)) {
      const int value = given->number(key.least, key.most);
      const bool is_no_limit = value == 0 && is_limit(key.constant);
      set_value(architecture, key.constant, is_no_limit ? std::nullopt : std::optional{value});
    }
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

void read_dispatch(const JsonValue &json, Chip &chip) {
  json.allow_only(
      std::vector<std::string>{"placement", "full_engine_stalls", "turns", "threads_per_turn"});
  chip.architecture.placement = json.choice_if_any<Placement>("placement");
  chip.dealing.turns = json.choice_if_any<Turns>("turns");
  chip.dealing.threads_per_turn = json.number_if_any("threads_per_turn", 0, max_threads_per_turn);
  if (const auto stalls = json.find("full_engine_stalls")) {
    chip.dealing.full_engine_stalls = stalls->boolean();
  }
}

template <class Enum> Json name_or_null(std::optional<Enum> value) {
  return value ? Json(name_of(*value)) : Json();
}

Json dispatch_json(const Chip &chip) {
  return {{"placement", name_or_null(chip.architecture.placement)},
          {"full_engine_stalls", or_null(chip.dealing.full_engine_stalls)},
          {"turns", name_or_null(chip.dealing.turns)},
          {"threads_per_turn", or_null(chip.dealing.threads_per_turn)}};
}

} // namespace

JsonDocument parse_architecture_file(const std::string &path) {
  std::istringstream contents{read_text(path, 16 * mebibyte)};
  return {contents, path};
}

Chip read_chip(const JsonValue &file) {
  Chip chip{printable(file.at("name").string()), read_constants(file.at("architecture")),
            file.at("cus").number(1, max_chip_cus)};
  file.allow_only(std::vector<std::string>{
      "name", "target", "vendor", "unit", "cus", "shader_engines", "dies", "cus_per_engine",
      "hardware_queues", "architecture", "dispatch", "doubts", "findings", "comment", "$schema",
      std::string{simulation_key}});

  Architecture &architecture = chip.architecture;
  architecture.target = printable(file.string_or("target", chip.name));
  take_limits_of_settings(architecture);
  const auto unit = file.find("unit");
  const Unit by_modes = architecture.has_modes ? Unit::wgp : Unit::cu;
  architecture.unit = unit ? unit->choice<Unit>() : by_modes;
  if (const auto vendor = file.find("vendor")) {
    architecture.vendor = vendor->choice<Vendor>();
  }
  const int engines = file.number_or("shader_engines", 1, 1, chip.cus);
  chip.engines = engines;
  chip.dies = file.number_or("dies", 1, 1, 16);
  chip.hardware_queues = file.number_or("hardware_queues", chip.hardware_queues, 1, 1024);
  if (engines % chip.dies != 0) {
    file.reject("shader_engines, which counts those of all dies, must be a multiple of dies");
  }
  if (const auto sizes = file.find("cus_per_engine")) {
    if (std::cmp_equal(sizes->size(), engines)) {
      chip.cus_per_engine = sizes->numbers(1, chip.cus);
    }
    if (std::reduce(chip.cus_per_engine.begin(), chip.cus_per_engine.end()) != chip.cus) {
      sizes->reject(text("expected {} numbers that add up to {}", engines, chip.cus));
    }
  }
  if (const auto dispatch = file.find("dispatch")) {
    read_dispatch(*dispatch, chip);
  }
  if (const auto doubts = file.find("doubts")) {
    architecture.doubts =
        doubts->list([](const JsonValue &note) { return Doubt{.note = printable(note.string())}; });
  }
  return chip;
}

Json architecture_json(const Chip &chip) {
  const Architecture &architecture = chip.architecture;
  Json constants;
  for (const ArchitectureKey &key : keys) {
    const std::optional<int> value = value_of(architecture, key.constant);
    if (value && (key.is_required || value != value_of(unless_given(), key.constant))) {
      constants[std::string{name_of(key.constant)}] = *value;
    }
  }
  constants["agpr_file"] = name_of(architecture.agpr_file);
  constants["every_block_takes_a_barrier"] = architecture.every_block_takes_a_barrier;
  constants["has_modes"] = architecture.has_modes;
  Json file{{"name", chip.name},
            {"target", architecture.target},
            {"vendor", name_of(architecture.vendor)},
            {"unit", name_of(architecture.unit)},
            {"cus", chip.cus},
            {"shader_engines", chip.engines.value_or(1)},
            {"dies", chip.dies},
            {"cus_per_engine", engine_sizes(chip)},
            {"hardware_queues", chip.hardware_queues},
            {"architecture", constants},
            {"dispatch", dispatch_json(chip)}};
  for (const Doubt &doubt : architecture.doubts) {
    file["doubts"].push_back(doubt.note);
  }
  return file;
}

} // namespace residency::inline result
