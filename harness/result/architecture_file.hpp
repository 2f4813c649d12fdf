#pragma once

#include "hardware/architecture.hpp"

#include <nlohmann/json_fwd.hpp>

#include <span>
#include <string>

namespace residency {

class JsonDocument;
class JsonValue;

/// An integer constant of the architecture file.
struct ArchitectureKey {
  std::string_view name;
  int Architecture::*member;
  int left_out; ///< The value that a missing key means, or `required`.
  int least;
  int most;

  static constexpr int required = -1;
};

std::span<const ArchitectureKey> architecture_keys();

/// Both throw InputError, naming the file and the key.
JsonDocument parse_architecture_file(const std::string &path);
Chip read_chip(const JsonValue &file);

inline constexpr std::string_view simulation_key = "simulation";

nlohmann::ordered_json architecture_json(const Chip &chip);

} // namespace residency
