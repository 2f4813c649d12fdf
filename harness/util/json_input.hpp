#pragma once

#include "util/names.hpp"

#include <nlohmann/json_fwd.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace residency {

/// A value in a JSON file. Reading it as the wrong type throws an InputError that names the file
/// and the key. Keys match in any letter case. A value must not outlive its document.
class JsonValue {
public:
  static constexpr int max_nesting = 32;
  static constexpr int max_number = 1'000'000'000;

  static JsonValue parse(std::string_view contents, const std::string &file_name);

  /// A key that is absent or null gives nothing.
  [[nodiscard]] std::optional<JsonValue> find(std::string_view key) const;
  [[nodiscard]] JsonValue at(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] JsonValue item(std::size_t index) const;

  [[nodiscard]] int number(int least = 0, int most = max_number) const;
  [[nodiscard]] std::uint32_t word() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::vector<int> numbers(int least = 0, int most = max_number) const;

  template <class Enum> [[nodiscard]] Enum choice() const {
    return static_cast<Enum>(index_among(names_of(Enum{})));
  }

  template <class Read> [[nodiscard]] auto list(Read read) const {
    std::vector<decltype(read(*this))> items;
    items.reserve(size());
    for (std::size_t index = 0; index < size(); ++index) {
      items.push_back(read(item(index)));
    }
    return items;
  }

  [[nodiscard]] int number_or(std::string_view key, int otherwise, int least = 0,
                              int most = max_number) const;
  [[nodiscard]] bool boolean_or(std::string_view key, bool otherwise) const;
  [[nodiscard]] std::string string_or(std::string_view key, std::string_view otherwise = {}) const;
  [[nodiscard]] std::vector<int> numbers_or_none(std::string_view key) const;

  /// Where a key that is left out has a meaning, a mistyped one must not pass for that.
  void allow_only(std::span<const std::string> allowed) const;

  [[noreturn]] void reject(std::string_view problem) const;

private:
  struct Document;
  JsonValue(std::shared_ptr<const Document> document, const nlohmann::json &value);
  [[nodiscard]] std::size_t index_among(std::span<const std::string_view> names) const;

  std::shared_ptr<const Document> m_document;
  const nlohmann::json *m_value;
};

} // namespace residency
