#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace residency::inline util {

// An enum is named in files and output by an array in the order of its values. Declare it beside
// the enum, as `constexpr auto names_of(TheEnum)`.

template <class Enum> constexpr std::string_view name_of(Enum value) {
  return names_of(Enum{}).at(static_cast<std::size_t>(value));
}

template <class Enum> constexpr std::optional<Enum> enum_named(std::string_view name) {
  const auto names = names_of(Enum{});
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (name == names.at(index)) {
      return static_cast<Enum>(index);
    }
  }
  return std::nullopt;
}

} // namespace residency::inline util
