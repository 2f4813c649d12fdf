#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

namespace residency::inline util {

using Json = nlohmann::ordered_json;

/// Text that is not UTF-8, such as a name from a binary, is written with replacement characters.
std::string compact_json(const Json &value);
std::string indented_json(const Json &value);

template <class Value> Json or_null(const std::optional<Value> &value) {
  return value ? Json(*value) : Json();
}

} // namespace residency::inline util
