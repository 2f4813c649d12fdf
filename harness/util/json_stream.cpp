#include "util/json_stream.hpp"

#include "util/byte_search.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <array>
#include <utility>

namespace residency::inline util {
namespace {

constexpr std::size_t block_bytes = 64;

/// Each bit becomes the parity of itself and those below it.
std::uint64_t running_parity(std::uint64_t bits) {
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < block_bytes; shift *= 2) {
    bits ^= bits << shift;
  }
  return bits;
}

/// Follows strings and brackets through blocks of 64 bytes, with a bit for each byte. The method is
/// from Langdale and Lemire, "Parsing gigabytes of JSON per second".
class NestScanner {
public:
  /// How many bytes of the block belong to the nest, if it ends there.
  std::optional<std::size_t> scan(const char *block) {
    const std::uint64_t quotes = matches(block, '"') & ~escaped(matches(block, '\\'));
    const std::uint64_t in_string = running_parity(quotes) ^ m_string_goes_on;
    const std::uint64_t opening = matches(block, '{', '[') & ~in_string;
    const std::uint64_t closing = matches(block, '}', ']') & ~in_string;
    const std::uint64_t broken_lines = matches(block, '\n') & in_string;
    m_string_goes_on = 0 - (in_string >> (block_bytes - 1));
    for (std::uint64_t marks = opening | closing | broken_lines; marks != 0; marks &= marks - 1) {
      const auto at = static_cast<unsigned>(std::countr_zero(marks));
      m_is_in_unclosed_string = ((broken_lines >> at) & 1U) != 0;
      m_depth += ((opening >> at) & 1U) != 0 ? 1 : -1;
      if (m_depth == 0 || m_is_in_unclosed_string) {
        return at + 1;
      }
    }
    return std::nullopt;
  }

  /// After a stray quotation mark, brackets would be taken for text, and whole values lost.
  [[nodiscard]] bool is_in_unclosed_string() const { return m_is_in_unclosed_string; }

private:
  template <class... Letters> static std::uint64_t matches(const char *block, Letters... wanted) {
    return bits_of_matches<block_bytes>(block, wanted...);
  }

  std::uint64_t escaped(std::uint64_t backslashes) {
    std::uint64_t letters = std::exchange(m_escape_goes_on, 0);
    for (backslashes &= ~letters; backslashes != 0; backslashes &= ~letters) {
      const std::uint64_t first = backslashes & (0 - backslashes);
      letters |= first << 1U;
      backslashes ^= first;
      m_escape_goes_on = first >> (block_bytes - 1);
    }
    return letters;
  }

  long long m_depth = 0;
  std::uint64_t m_string_goes_on = 0; ///< Every bit, or none.
  std::uint64_t m_escape_goes_on = 0;
  bool m_is_in_unclosed_string = false;
};

/// With both quotation marks. Past the end of `rest` if it is not closed there.
std::size_t length_of_string(std::string_view rest) {
  std::size_t at = 1;
  while (at < rest.size()) {
    at += length_before(rest.substr(at), '"', '\\');
    if (at == rest.size() || rest[at] == '"') {
      break;
    }
    at += 2;
  }
  return at + 1;
}

} // namespace

std::uint64_t JsonStream::offset_of(std::string_view part) const {
  return m_input->bytes_before_window() + (part.begin() - m_input->window().begin());
}

void JsonStream::reject(std::string_view problem, std::size_t bytes_ahead) const {
  throw InputError(text("{} is not valid JSON, at byte {}: {}", m_input->name(),
                        offset_of(m_rest) + bytes_ahead, problem));
}

void JsonStream::read_more() {
  const bool has_more = m_input->slide(m_rest.size());
  m_rest = m_input->window();
  if (!has_more) {
    throw EndsTooSoon{};
  }
}

/// Returns whether anything follows them.
bool JsonStream::skip_blanks() {
  // A file that was being written when its machine stopped can end in zeros.
  while (m_rest.empty() || static_cast<unsigned char>(m_rest.front()) <= ' ') {
    if (!m_rest.empty()) {
      m_rest.remove_prefix(1);
    } else if (m_input->slide(0)) {
      m_rest = m_input->window();
    } else {
      return false;
    }
  }
  return true;
}

char JsonStream::peek() {
  if (!skip_blanks()) {
    throw EndsTooSoon{};
  }
  return m_rest.front();
}

void JsonStream::require_end() {
  if (skip_blanks()) {
    reject("more follows the end of the document");
  }
}

bool JsonStream::take_letter(char wanted) {
  const bool is_next = peek() == wanted;
  m_rest.remove_prefix(is_next ? 1 : 0);
  return is_next;
}

void JsonStream::require_letter(char wanted) {
  if (!take_letter(wanted)) {
    reject(text("expected '{}'", wanted));
  }
}

void JsonStream::for_each_member(const std::function<void(const std::string &key)> &visit) {
  require_letter('{');
  while (peek() != '}') {
    const std::string key{parse_next().string()};
    require_letter(':');
    visit(key);
    if (!take_letter(',')) {
      break;
    }
  }
  require_letter('}');
}

void JsonStream::for_each_item(const std::function<void()> &visit) {
  require_letter('[');
  while (peek() != ']') {
    visit();
    if (!take_letter(',')) {
      break;
    }
  }
  require_letter(']');
}

std::size_t JsonStream::length_of_scalar() {
  for (;; read_more()) {
    const std::size_t length =
        m_rest.front() == '"' ? length_of_string(m_rest) : length_before(m_rest, ',', '}', ']');
    if (length == 0) {
      reject("expected a value");
    }
    if (length < m_rest.size()) {
      return length;
    }
  }
}

/// Unless it is to be kept, its start is dropped whenever the window slides.
std::size_t JsonStream::length_of_nest(bool keep) {
  NestScanner scanner;
  std::size_t scanned = 0;
  std::optional<std::size_t> in_last_block;
  while (!in_last_block) {
    if (scanned + block_bytes <= m_rest.size()) {
      in_last_block = scanner.scan(&m_rest[scanned]);
      scanned += in_last_block.value_or(block_bytes);
      continue;
    }
    std::array<char, block_bytes> padded{};
    m_rest.copy(padded.data(), block_bytes, scanned);
    NestScanner trial = scanner;
    in_last_block = trial.scan(padded.data());
    if (in_last_block) {
      scanner = trial;
      scanned += *in_last_block;
    } else {
      m_rest.remove_prefix(keep ? 0 : std::exchange(scanned, 0));
      read_more();
    }
  }
  if (scanner.is_in_unclosed_string()) {
    reject("a line ends inside a string", scanned);
  }
  return scanned;
}

std::string_view JsonStream::pass_value(bool keep) {
  const char first = peek();
  const bool is_nest = first == '{' || first == '[';
  const std::size_t length = is_nest ? length_of_nest(keep) : length_of_scalar();
  const std::string_view value = m_rest.substr(0, length);
  m_rest.remove_prefix(length);
  return value;
}

JsonValue JsonStream::parse(std::string_view taken) {
  read_tape(taken, offset_of(taken), m_tape);
  return {m_tape, 0};
}

} // namespace residency::inline util
