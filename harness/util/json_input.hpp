#pragma once

#include "util/json_tape.hpp"
#include "util/names.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace residency::inline util {

/// A value in a JSON file. Reading it as the wrong type throws an InputError that names the file
/// and the key. Keys match in any letter case. A value must not outlive its document.
class JsonValue {
public:
  static constexpr int max_number = 1'000'000'000;

  JsonValue(const JsonTape &tape, std::uint32_t node) : m_tape(&tape), m_node(node) {}

  /// A key that is absent or null gives nothing.
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  [[nodiscard]] JsonValue at(std::string_view key) const;
  /// The values of an object, each of which knows its key.
  [[nodiscard]] std::vector<JsonValue> members() const;
  [[nodiscard]] std::string_view own_key() const { return m_tape->text_of(node().key); }
  [[nodiscard]] bool has_key(std::string_view name) const;
  [[nodiscard]] bool is(JsonTape::Kind kind) const { return node().kind == kind; }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] JsonValue item(std::size_t index) const;

  [[nodiscard]] int number(int least = 0, int most = max_number) const;
  [[nodiscard]] std::uint32_t word() const;

  /// A whole number that is not negative, such as a reading of a clock.
  [[nodiscard]] long long large_number() const;
  [[nodiscard]] double fraction() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string_view string() const;
  [[nodiscard]] std::vector<int> numbers(int least = 0, int most = max_number) const;

  template <class Enum> [[nodiscard]] Enum choice() const {
    return static_cast<Enum>(index_among(names_of(Enum{})));
  }

  template <class Visit> void for_each_item(Visit visit) const {
    require(JsonTape::Kind::array, "a list");
    for (JsonValue each = first_inside(); each.m_node != node().end; each = each.next()) {
      visit(each);
    }
  }

  template <class Read> [[nodiscard]] auto list(Read read) const {
    std::vector<decltype(read(*this))> items;
    items.reserve(size());
    for_each_item([&](const JsonValue &each) { items.push_back(read(each)); });
    return items;
  }

  template <class Enum>
  [[nodiscard]] std::optional<Enum> choice_if_any(std::string_view key) const {
    const auto found = find(key);
    return found ? std::optional{found->choice<Enum>()} : std::nullopt;
  }

  [[nodiscard]] std::optional<int> number_if_any(std::string_view key, int least = 0,
                                                 int most = max_number) const;
  [[nodiscard]] int number_or(std::string_view key, int otherwise, int least = 0,
                              int most = max_number) const;
  [[nodiscard]] bool boolean_or(std::string_view key, bool otherwise) const;
  [[nodiscard]] std::string_view string_or(std::string_view key,
                                           std::string_view otherwise = {}) const;
  [[nodiscard]] std::vector<int> numbers_or_none(std::string_view key) const;

  /// Where a key that is left out has a meaning, a mistyped one must not pass for that.
  void allow_only(std::span<const std::string> allowed) const;

  [[noreturn]] void reject(std::string_view problem) const;

private:
  [[nodiscard]] const JsonTape::Node &node() const { return m_tape->nodes[m_node]; }
  [[nodiscard]] JsonValue first_inside() const { return {*m_tape, m_node + 1}; }
  [[nodiscard]] JsonValue next() const { return {*m_tape, node().end}; }
  void require(JsonTape::Kind kind, std::string_view expected) const;
  [[nodiscard]] std::string path() const;
  [[nodiscard]] std::size_t index_among(std::span<const std::string_view> names) const;

  const JsonTape *m_tape;
  std::uint32_t m_node;
};

class JsonDocument {
public:
  /// Is offered each item of a list in the outermost object, with that object as far as it has been
  /// read. An item that it takes is not kept, so a long list needs no memory.
  using TakeItem =
      std::function<bool(const JsonValue &root, const JsonValue &list, const JsonValue &item)>;

  /// Throws InputError.
  JsonDocument(std::istream &input, const std::string &file_name, const TakeItem &take_item = {});

  [[nodiscard]] JsonValue root() const { return {*m_tape, 0}; }

private:
  std::unique_ptr<JsonTape> m_tape;
};

} // namespace residency::inline util
