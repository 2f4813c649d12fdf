#pragma once

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline util {

/// A JSON document as one flat list of its values, each followed by those inside it. It takes no
/// allocation for a value, and freeing it takes none either, which matters once memory has run out.
struct JsonTape {
  static constexpr std::size_t max_nesting = 32;

  enum class Kind : std::uint8_t { null, boolean, number, string, array, object };

  struct Text {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  /// One of 64 bits, the same for a key in any letter case.
  static std::uint64_t bit_of(std::string_view key) {
    constexpr unsigned case_bit = 0x20;
    const unsigned first = key.empty() ? 0 : key.front() | case_bit;
    const unsigned last = key.empty() ? 0 : key.back() | case_bit;
    return std::uint64_t{1} << ((first + (5 * last) + (11 * key.size())) % 64);
  }

  struct Node {
    Kind kind = Kind::null;
    std::int16_t lost_units = 0; ///< What `number` lacks of a whole number over 2^53.
    std::uint32_t end = 0;       ///< The index after the last value inside it.
    Text key{};
    Text string{};
    double number = 0; ///< For a list, how many of its first items were taken and dropped.

    /// For an object, the bits of its keys, and those that two keys have. They cut searches short.
    std::uint64_t key_bits = 0;
    std::uint64_t shared_key_bits = 0;
  };

  std::string file_name;
  std::vector<Node> nodes{};
  std::string letters{};
  std::optional<std::uint64_t> byte_offset{}; ///< If the tape holds only one value of its file.

  [[nodiscard]] std::string_view text_of(Text span) const {
    return {letters.data() + span.start, span.size};
  }
};

/// Is offered each item of a list in the outermost object, as soon as that item has been read. The
/// tape then holds all that came before. It returns whether it took the item, which is then
/// dropped. After one that it leaves, it is offered no more of that list.
using TakeItem = std::function<bool(std::uint32_t list, std::uint32_t item)>;

/// Throws InputError, naming the file, for anything that is not JSON. Comments are allowed.
void read_tape(std::istream &input, JsonTape &tape, const TakeItem &take_item);

/// Replaces what is on the tape with one value from the middle of its file. Its strings may be
/// in any encoding, and its numbers NaN.
void read_tape(std::string_view value, std::uint64_t byte_offset, JsonTape &tape);

} // namespace residency::inline util
