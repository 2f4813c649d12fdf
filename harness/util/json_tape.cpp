#include "util/json_tape.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <nlohmann/json.hpp>

#include <istream>
#include <utility>

namespace residency::inline util {
namespace {

using Kind = JsonTape::Kind;

/// The handler for nlohmann's event parser.
class TapeWriter {
public:
  TapeWriter(JsonTape &tape, const TakeItem &take_item) : m_tape(&tape), m_take_item(&take_item) {}

  bool null() { return add(Kind::null, 0); }
  bool boolean(bool value) { return add(Kind::boolean, value ? 1 : 0); }
  bool number_integer(std::int64_t value) { return add(Kind::number, static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) {
    return add(Kind::number, static_cast<double>(value));
  }
  bool number_float(double value, const std::string & /*typed*/) {
    return add(Kind::number, value);
  }
  static bool binary(const nlohmann::json::binary_t & /*bytes*/) { return false; }

  bool string(const std::string &value) {
    add(Kind::string, 0);
    m_tape->nodes.back().string = keep(value);
    return true;
  }

  bool key(const std::string &name) {
    JsonTape::Node &object = m_tape->nodes[m_open.back().node];
    const std::uint64_t bit = JsonTape::bit_of(name);
    object.shared_key_bits |= object.key_bits & bit;
    object.key_bits |= bit;
    m_key = keep(name);
    return true;
  }

  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  [[noreturn]] bool parse_error(std::size_t /*position*/, const std::string & /*token*/,
                                const nlohmann::json::exception &error) {
    const std::string_view detail = error.what();
    throw InputError(text("{} is not valid JSON: {}", m_tape->file_name,
                          printable(detail.substr(detail.find(' ') + 1, 240))));
  }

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

  JsonTape::Text keep(const std::string &words) {
    const std::uint32_t start = as_index(m_tape->letters.size());
    m_tape->letters += words;
    return {start, as_index(m_tape->letters.size()) - start};
  }

  bool add(Kind kind, double number) {
    const std::uint32_t end = as_index(m_tape->nodes.size() + 1);
    m_tape->nodes.push_back({kind, end, std::exchange(m_key, {}), {}, number});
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
  TapeWriter writer{tape, take_item};
  nlohmann::json::sax_parse(input, &writer, nlohmann::json::input_format_t::json, /*strict=*/true,
                            /*ignore_comments=*/true);
}

} // namespace residency::inline util
