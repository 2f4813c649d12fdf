#pragma once

#include "util/output.hpp"

#include <nlohmann/json_fwd.hpp>

#include <concepts>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace residency::inline util {

/// Some members of an object, written once for the many objects that share them.
class JsonMembers {
public:
  auto operator<=>(const JsonMembers &) const = default;

private:
  friend class JsonWriter;
  std::string m_text;
};

/// Writes JSON as it is produced, for documents too large to build as a tree first.
class JsonWriter {
public:
  enum class Layout { compact, item_per_line };

  /// Each piece goes to `sink`, the last when the outermost value ends.
  explicit JsonWriter(Sink sink) : m_sink(std::move(sink)) {}

  template <std::invocable<JsonWriter &> Write> static JsonMembers members_of(Write write) {
    JsonWriter writer{{}};
    writer.m_levels.push_back({Layout::compact});
    write(writer);
    JsonMembers members;
    members.m_text = std::move(writer.m_text);
    return members;
  }

  template <std::invocable Write> void object(Write write, Layout layout = Layout::compact) {
    open('{', layout);
    write();
    close('}');
  }

  template <std::invocable Write> void list(Write write, Layout layout = Layout::compact) {
    open('[', layout);
    write();
    close(']');
  }

  JsonWriter &key(std::string_view name);
  void members(const JsonMembers &members);
  void members(const nlohmann::ordered_json &object);

  template <class Value> void member(std::string_view name, const Value &content) {
    key(name).value(content);
  }

  void tree(const nlohmann::ordered_json &json);
  void value(std::nullopt_t /*absent*/) { token("null"); }
  void value(std::string_view words);

  template <std::integral Number> void value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      token(number ? "true" : "false");
    } else {
      whole_number(number);
    }
  }

  template <std::floating_point Number> void value(Number number) { fraction(number); }

  template <class Value> void value(const std::optional<Value> &content) {
    content ? value(*content) : value(std::nullopt);
  }

  template <std::ranges::range Items>
    requires(!std::convertible_to<Items, std::string_view>)
  void value(const Items &items) {
    list([&] {
      for (const auto &item : items) {
        value(item);
      }
    });
  }

private:
  struct Level {
    Layout layout;
    bool has_items = false;
  };

  void begin_item();
  void token(std::string_view json);
  void whole_number(long long number);
  void fraction(double number);
  void open(char bracket, Layout layout);
  void close(char bracket);

  Sink m_sink;
  std::string m_text;
  std::vector<Level> m_levels;
  bool m_follows_key = false;
};

} // namespace residency::inline util
