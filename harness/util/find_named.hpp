#pragma once

#include "util/error.hpp"
#include "util/text.hpp"

#include <span>

namespace residency::inline util {

/// The item whose `name` is `typed`, in any letter case. Throws InputError with those known.
template <class Item>
const Item &find_named(std::span<const Item> items, std::string_view typed, std::string_view kind) {
  std::vector<std::string> known;
  for (const Item &item : items) {
    if (item.name == lower_case(typed)) {
      return item;
    }
    known.emplace_back(item.name);
  }
  throw InputError(text("unknown {} {}.{} The {}s are {}", kind, in_quotes(typed),
                        suggestion(typed, known), kind, joined(known)));
}

} // namespace residency::inline util
