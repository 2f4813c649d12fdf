#include "util/json_tape.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

// RapidJSON 1.1 adds to its empty stack's null pointer, only to compare the sum.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <algorithm>
#include <istream>
#include <utility>

namespace residency::inline util {
namespace {

using Kind = JsonTape::Kind;

// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these members.

/// Gives the parser a stream a piece at a time, and knows the line that it has reached.
class Source {
public:
  using Ch = char;

  explicit Source(std::istream &input) : m_input(&input), m_piece(1U << 16U, '\0') {
    refill();
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (m_piece.starts_with(byte_order_mark)) {
      std::ranges::for_each(byte_order_mark, [&](char /*byte*/) { Take(); });
    }
  }

  [[nodiscard]] char Peek() const { return *m_next; }

  char Take() {
    const char letter = *m_next;
    if (m_next == m_end) [[unlikely]] {
      return letter;
    }
    ++m_next;
    if (m_next == m_end) [[unlikely]] {
      refill();
    }
    return letter;
  }

  // The parser needs these only for offsets, and to write in place, neither of which is used.
  static std::size_t Tell() { return 0; }
  static char *PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char * /*begin*/) { return 0; }

  [[nodiscard]] bool is_at_end() const { return m_next == m_end; }
  [[nodiscard]] long long line() const {
    return m_first_line + std::count(m_piece.c_str(), m_next, '\n');
  }

private:
  [[gnu::noinline]] void refill() {
    m_first_line += m_next != nullptr ? std::ranges::count(m_piece, '\n') : 0;
    m_input->read(m_piece.data(), std::ssize(m_piece));
    m_piece.resize(m_input->gcount());
    m_next = m_piece.c_str();
    m_end = m_next + m_piece.size();
  }

  std::istream *m_input;
  std::string m_piece;
  const char *m_next = nullptr;
  const char *m_end = nullptr;
  long long m_first_line = 1;
};

/// The handler for RapidJSON's event parser.
class TapeWriter {
public:
  TapeWriter(JsonTape &tape, const TakeItem &take_item) : m_tape(&tape), m_take_item(&take_item) {}

  bool Null() { return add(Kind::null, 0); }
  bool Bool(bool value) { return add(Kind::boolean, value ? 1 : 0); }
  bool Double(double value) { return add(Kind::number, value); }
  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(std::uint64_t value) {
    Double(static_cast<double>(value));
    if (std::in_range<std::int64_t>(value)) {
      const auto rounded = static_cast<std::uint64_t>(m_tape->nodes.back().number);
      m_tape->nodes.back().lost_units = static_cast<std::int16_t>(value - rounded);
    }
    return true;
  }
  static bool RawNumber(const char * /*digits*/, unsigned /*size*/, bool /*copy*/) { return false; }

  bool String(const char *letters, unsigned size, bool /*copy*/) {
    add(Kind::string, 0);
    m_tape->nodes.back().string = keep({letters, size});
    return true;
  }

  bool Key(const char *letters, unsigned size, bool /*copy*/) {
    JsonTape::Node &object = m_tape->nodes[m_open.back().node];
    const std::uint64_t bit = JsonTape::bit_of({letters, size});
    object.shared_key_bits |= object.key_bits & bit;
    object.key_bits |= bit;
    m_key = keep({letters, size});
    return true;
  }

  bool StartObject() { return open(Kind::object); }
  bool StartArray() { return open(Kind::array); }
  bool EndObject(unsigned /*size*/) { return close(); }
  bool EndArray(unsigned /*size*/) { return close(); }
  // NOLINTEND(readability-identifier-naming)

private:
  struct Open {
    std::uint32_t node;
    std::uint32_t first_letter;
  };

  [[noreturn]] void refuse_size() const {
    throw InputError(text("{} is too large to hold at once", m_tape->file_name));
  }

  [[nodiscard]] std::uint32_t as_index(std::size_t size) const {
    if (size >= UINT32_MAX) {
      refuse_size();
    }
    return static_cast<std::uint32_t>(size);
  }

  JsonTape::Text keep(std::string_view words) {
    const std::uint32_t start = as_index(m_tape->letters.size());
    m_tape->letters += words;
    return {start, as_index(m_tape->letters.size()) - start};
  }

  bool add(Kind kind, double number) {
    const std::uint32_t end = as_index(m_tape->nodes.size() + 1);
    m_tape->nodes.push_back({kind, 0, end, std::exchange(m_key, {}), {}, number});
    return true;
  }

  bool open(Kind kind) {
    if (m_open.size() == JsonTape::max_nesting) {
      throw InputError(text("{}: JSON is nested deeper than the limit of {} levels",
                            m_tape->file_name, JsonTape::max_nesting));
    }
    m_open.push_back({as_index(m_tape->nodes.size()), as_index(m_tape->letters.size())});
    return add(kind, 0);
  }

  bool close() {
    const Open closed = m_open.back();
    m_open.pop_back();
    m_tape->nodes[closed.node].end = as_index(m_tape->nodes.size());
    if (m_open.size() == 2 && *m_take_item) {
      offer(closed);
    }
    return true;
  }

  void offer(Open item) {
    std::vector<JsonTape::Node> &nodes = m_tape->nodes;
    const std::uint32_t list = m_open.back().node;
    const bool is_first_on_tape = item.node == list + 1;
    if (nodes.front().kind != Kind::object || nodes[list].kind != Kind::array ||
        !is_first_on_tape) {
      return;
    }
    nodes.front().end = nodes[item.node].end;
    nodes[list].end = nodes[item.node].end;
    if ((*m_take_item)(list, item.node)) {
      nodes.resize(item.node);
      m_tape->letters.resize(item.first_letter);
      ++nodes[list].number;
    }
  }

  JsonTape *m_tape;
  const TakeItem *m_take_item;
  std::vector<Open> m_open;
  JsonTape::Text m_key;
};

} // namespace

void read_tape(std::istream &input, JsonTape &tape, const TakeItem &take_item) {
  Source source{input};
  TapeWriter writer{tape, take_item};
  constexpr unsigned flags = rapidjson::kParseCommentsFlag | rapidjson::kParseValidateEncodingFlag;
  const rapidjson::ParseResult parsed = rapidjson::Reader{}.Parse<flags>(source, writer);
  if (parsed.IsError() && source.is_at_end()) {
    throw InputError(
        text("{} is not valid JSON: it ends too soon, on line {}", tape.file_name, source.line()));
  }
  if (parsed.IsError() || !source.is_at_end()) {
    throw InputError(text("{} is not valid JSON, on line {}: {}", tape.file_name, source.line(),
                          parsed.IsError() ? rapidjson::GetParseError_En(parsed.Code())
                                           : "A zero byte follows the document."));
  }
}

void read_tape(std::string_view value, std::uint64_t byte_offset, JsonTape &tape) {
  tape.nodes.clear();
  tape.letters.clear();
  tape.byte_offset = byte_offset;
  // The parser writes strings over their own text, and stops at a zero byte.
  thread_local std::string copy;
  copy = value;
  rapidjson::InsituStringStream source{copy.data()};
  const TakeItem take_none;
  TapeWriter writer{tape, take_none};
  constexpr unsigned flags = rapidjson::kParseInsituFlag | rapidjson::kParseNanAndInfFlag;
  const rapidjson::ParseResult parsed = rapidjson::Reader{}.Parse<flags>(source, writer);
  if (parsed.IsError()) {
    throw InputError(text("{} is not valid JSON, at byte {}: {}", tape.file_name,
                          byte_offset + parsed.Offset(),
                          rapidjson::GetParseError_En(parsed.Code())));
  }
}

} // namespace residency::inline util
