#include "device/sim/description.hpp"

#include "hardware/catalogue.hpp"
#include "result/architecture_file.hpp"
#include "util/checksum.hpp"
#include "util/error.hpp"
#include "util/json_input.hpp"
#include "util/json_output.hpp"
#include "util/rounding.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <utility>

namespace residency::device {
namespace {

struct BehaviourKey {
  std::string_view name;
  int Behaviour::*member;
  int least;
  int most;
};

constexpr int longest = 1'000'000;
constexpr auto behaviour_keys = std::to_array<BehaviourKey>({
    {"blocks_per_poll", &Behaviour::blocks_per_poll, 1, longest},
    {"polls_per_dispatch", &Behaviour::polls_per_dispatch, 1, longest},
    {"polls_between_waves", &Behaviour::polls_between_waves, 0, longest},
    {"polls_between_streams", &Behaviour::polls_between_streams, 0, longest},
    {"pause_percent", &Behaviour::pause_percent, 0, 100},
    {"pause_polls", &Behaviour::pause_polls, 0, longest},
    {"move_percent", &Behaviour::move_percent, 0, 100},
    {"preempt_percent", &Behaviour::preempt_percent, 0, 100},
    {"threads_per_turn", &Behaviour::threads_per_turn, 0, longest},
    {"seed", &Behaviour::seed, 0, JsonValue::max_number},
});

Behaviour read_behaviour(const JsonValue &json) {
  Behaviour behaviour;
  std::vector<std::string> allowed{"placement", "full_engine_stalls"};
  for (const BehaviourKey &key : behaviour_keys) {
    behaviour.*key.member = json.number_or(key.name, behaviour.*key.member, key.least, key.most);
    allowed.emplace_back(key.name);
  }
  json.allow_only(allowed);
  if (const auto placement = json.find("placement")) {
    behaviour.placement = placement->choice<Placement>();
  }
  behaviour.full_engine_stalls = json.boolean_or("full_engine_stalls", false);
  return behaviour;
}

std::string hash_of(const SimDescription &description) {
  const Behaviour &behaviour = description.behaviour;
  Json json = architecture_json(description.chip);
  json["placement"] = name_of(behaviour.placement);
  json["full_engine_stalls"] = behaviour.full_engine_stalls;
  for (const BehaviourKey &key : behaviour_keys) {
    json[std::string{key.name}] = behaviour.*key.member;
  }
  return checksum_of(compact_json(json));
}

SimDescription from_catalogue(Chip chip) {
  if (chip.architecture.vendor == Vendor::nvidia) {
    return {.chip = std::move(chip), .layout = nvidia_layout()};
  }
  const IdLayout layout = amd_layout(Isa::parse(chip.architecture.target.c_str()));
  if (!chip.engines) {
    chip.engines = divide_up(chip.cus, 1 << layout.cu.width); // As few as the IDs allow.
  }
  return {.chip = std::move(chip), .layout = layout};
}

} // namespace

SimDescription describe_simulated(const std::string &name_or_path) {
  const bool looks_like_path = name_or_path.find_first_of("./") != std::string::npos;
  if (auto chip = looks_like_path ? std::nullopt : find_device(name_or_path)) {
    return from_catalogue(*std::move(chip));
  }
  if (!looks_like_path && !std::filesystem::exists(name_or_path)) {
    throw InputError(text("there is no simulated device {}.{} `residency devices` lists them",
                          in_quotes(name_or_path), suggestion(name_or_path, device_names())));
  }
  const JsonDocument document = parse_architecture_file(name_or_path);
  const JsonValue file = document.root();
  SimDescription description{read_chip(file)};
  const Architecture &architecture = description.chip.architecture;
  if (std::cmp_greater(description.chip.cus * architecture.simds_per_cu *
                           architecture.waves_per_simd,
                       max_records)) {
    file.reject(text("a simulated device has at most {} wave slots", max_records));
  }
  if (const auto behaviour = file.find(simulation_key)) {
    description.behaviour = read_behaviour(*behaviour);
  }
  description.file_hash = hash_of(description);
  return description;
}

} // namespace residency::device
