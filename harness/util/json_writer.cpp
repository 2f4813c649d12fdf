#include "util/json_writer.hpp"

#include "util/json_output.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace residency::inline util {
namespace {

constexpr std::size_t piece_bytes = 1U << 18U;

bool needs_no_escape(char letter) {
  return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

} // namespace

void JsonWriter::begin_item() {
  if (std::exchange(m_follows_key, false) || m_levels.empty()) {
    return;
  }
  Level &level = m_levels.back();
  if (std::exchange(level.has_items, true)) {
    m_text += ',';
  }
  if (level.layout == Layout::item_per_line) {
    m_text += '\n';
  }
}

void JsonWriter::token(std::string_view json) {
  begin_item();
  m_text += json;
}

JsonWriter &JsonWriter::key(std::string_view name) {
  value(name);
  m_text += m_levels.back().layout == Layout::item_per_line ? ": " : ":";
  m_follows_key = true;
  return *this;
}

void JsonWriter::members(const JsonMembers &members) {
  if (!members.m_text.empty()) {
    token(members.m_text);
  }
}

void JsonWriter::members(const Json &object) {
  for (const auto &member : object.items()) {
    key(member.key()).tree(member.value());
  }
}

void JsonWriter::tree(const Json &json) { token(compact_json(json)); }

void JsonWriter::value(std::string_view words) {
  if (!std::ranges::all_of(words, needs_no_escape)) {
    tree(words);
    return;
  }
  token("\"");
  m_text += words;
  m_text += '"';
}

void JsonWriter::whole_number(long long number) {
  std::array<char, 20> digits{};
  const char *end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  token({digits.data(), end});
}

void JsonWriter::fraction(double number) {
  token(std::isfinite(number) ? text("{}", number) : "null");
}

void JsonWriter::open(char bracket, Layout layout) {
  token({&bracket, 1});
  m_levels.push_back({layout});
}

void JsonWriter::close(char bracket) {
  if (m_levels.back().layout == Layout::item_per_line) {
    m_text += '\n';
  }
  m_text += bracket;
  m_levels.pop_back();
  if (m_levels.empty()) {
    m_text += '\n';
  }
  if (m_sink && (m_levels.empty() || m_text.size() >= piece_bytes)) {
    m_sink(m_text);
    m_text.clear();
  }
}

} // namespace residency::inline util
