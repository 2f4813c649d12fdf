#pragma once

#include "util/input_stream.hpp"
#include "util/json_input.hpp"

#include <exception>

namespace residency::inline util {

/// Walks a JSON file of any size. It only finds where each value ends, which is many times faster
/// than parsing it, so the caller pays to parse only the values that it wants.
/// Everything here throws InputError or EndsTooSoon.
class JsonStream {
public:
  struct EndsTooSoon : std::exception {};

  explicit JsonStream(InputStream &input)
      : m_input(&input), m_rest(input.window()), m_tape{input.name()} {}

  /// The first letter of the next value.
  char peek();

  /// Each visit must pass over one value, by one of these functions.
  void for_each_member(const std::function<void(const std::string &key)> &visit);
  void for_each_item(const std::function<void()> &visit);

  /// The next value, of any size.
  void skip() { pass_value(/*keep=*/false); }

  /// The text of the next value, which is valid until the stream moves on.
  std::string_view take() { return pass_value(/*keep=*/true); }

  /// Of what `take` last gave. It is valid until the next is parsed.
  JsonValue parse(std::string_view taken);
  JsonValue parse_next() { return parse(take()); }

  void require_end();

private:
  bool skip_blanks();
  bool take_letter(char wanted);
  void require_letter(char wanted);
  void read_more();
  std::string_view pass_value(bool keep);
  std::size_t length_of_scalar();
  std::size_t length_of_nest(bool keep);
  [[nodiscard]] std::uint64_t offset_of(std::string_view part) const;
  [[noreturn]] void reject(std::string_view problem, std::size_t bytes_ahead = 0) const;

  InputStream *m_input;
  std::string_view m_rest;
  JsonTape m_tape;
};

} // namespace residency::inline util
