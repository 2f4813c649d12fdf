#include "util/json_input.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <strings.h>

#include <algorithm>
#include <array>

namespace residency::inline util {
namespace {

using Kind = JsonTape::Kind;

constexpr auto kind_names =
    std::to_array<std::string_view>({"null", "boolean", "number", "string", "list", "object"});

/// Most keys are told apart by their size or first letter, and most others are in the right case.
inline bool same_but_for_case(std::string_view left, std::string_view right) {
  if (left.size() != right.size()) {
    return false;
  }
  constexpr int case_bit = 0x20;
  if (!left.empty() && (left.front() | case_bit) != (right.front() | case_bit)) {
    return false;
  }
  return left == right || strncasecmp(std::to_address(left.begin()), std::to_address(right.begin()),
                                      left.size()) == 0;
}

} // namespace

JsonDocument::JsonDocument(std::istream &input, const std::string &file_name,
                           const TakeItem &take_item)
    : m_tape(std::make_unique<JsonTape>(JsonTape{printable(file_name)})) {
  read_tape(input, *m_tape, [&](std::uint32_t list, std::uint32_t item) {
    return take_item && take_item(root(), {*m_tape, list}, {*m_tape, item});
  });
}

/// "points[3].waves". It is found only once there is an error.
std::string JsonValue::path() const {
  std::string steps;
  for (JsonValue holder{*m_tape, 0}; holder.m_node != m_node;) {
    JsonValue inside = holder.first_inside();
    auto index = static_cast<long long>(holder.node().number);
    for (; inside.node().end <= m_node; inside = inside.next()) {
      ++index;
    }
    steps += holder.node().kind == Kind::array
                 ? text("[{}]", index)
                 : text("{}{}", steps.empty() ? "" : ".", printable(inside.own_key()));
    holder = inside;
  }
  return steps;
}

void JsonValue::reject(std::string_view problem) const {
  const std::string where = path();
  const std::optional<std::uint64_t> offset = m_tape->byte_offset;
  const std::string record = offset ? text(", in the record at byte {}", *offset) : "";
  throw InputError(
      text("{}{}: {}{}{}", m_tape->file_name, record, where, where.empty() ? "" : ": ", problem));
}

void JsonValue::require(Kind kind, std::string_view expected) const {
  if (node().kind != kind) {
    reject(text("expected {}", expected));
  }
}

bool JsonValue::has_key(std::string_view name) const { return same_but_for_case(own_key(), name); }

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  require(Kind::object, "an object");
  const std::uint64_t bit = JsonTape::bit_of(key);
  if ((node().key_bits & bit) == 0) {
    return std::nullopt;
  }
  const bool may_be_repeated = (node().shared_key_bits & bit) != 0;
  JsonValue found = *this;
  for (JsonValue member = first_inside(); member.m_node != node().end; member = member.next()) {
    if (same_but_for_case(m_tape->text_of(member.node().key), key)) {
      found = member; // Of two with one key, the later stands.
      if (!may_be_repeated) {
        break;
      }
    }
  }
  if (found.m_node == m_node || found.node().kind == Kind::null) {
    return std::nullopt;
  }
  return found;
}

JsonValue JsonValue::at(std::string_view key) const {
  if (auto found = find(key)) {
    return *std::move(found);
  }
  reject(text("the key {} is missing", in_quotes(key)));
}

std::vector<JsonValue> JsonValue::members() const {
  require(Kind::object, "an object");
  std::vector<JsonValue> values;
  for (JsonValue member = first_inside(); member.m_node != node().end; member = member.next()) {
    values.push_back(member);
  }
  return values;
}

std::size_t JsonValue::size() const {
  require(Kind::array, "a list");
  std::size_t items = 0;
  for (JsonValue each = first_inside(); each.m_node != node().end; each = each.next()) {
    ++items;
  }
  return items;
}

JsonValue JsonValue::item(std::size_t index) const {
  if (index >= size()) {
    reject(text("expected at least {} items", index + 1));
  }
  JsonValue each = first_inside();
  for (std::size_t passed = 0; passed < index; ++passed) {
    each = each.next();
  }
  return each;
}

int JsonValue::number(int least, int most) const {
  const double value = node().number;
  const bool is_number = node().kind == Kind::number;
  if (!is_number || !(value >= least && value <= most) || value != static_cast<int>(value)) {
    const std::string_view kind = kind_names.at(static_cast<std::size_t>(node().kind));
    reject(text("expected a whole number from {} to {}, not {}", least, most,
                is_number ? text("{}", value) : text("a {}", kind)));
  }
  return static_cast<int>(value);
}

std::uint32_t JsonValue::word() const {
  const double value = node().number;
  if (node().kind != Kind::number || value < 0 || value > UINT32_MAX ||
      value != static_cast<std::uint32_t>(value)) {
    reject("expected a 32-bit unsigned number");
  }
  return static_cast<std::uint32_t>(value);
}

long long JsonValue::large_number() const {
  constexpr double most = 1e18;
  const double value = node().number;
  if (node().kind != Kind::number || !(value >= 0 && value <= most) ||
      value != static_cast<double>(static_cast<long long>(value))) {
    reject("expected a whole number that is not negative");
  }
  return static_cast<long long>(value) + node().lost_units;
}

double JsonValue::fraction() const {
  require(Kind::number, "a number");
  return node().number;
}

bool JsonValue::boolean() const {
  require(Kind::boolean, "true or false");
  return node().number != 0;
}

std::string_view JsonValue::string() const {
  require(Kind::string, "a string");
  return m_tape->text_of(node().string);
}

std::vector<int> JsonValue::numbers(int least, int most) const {
  return list([&](const JsonValue &item) { return item.number(least, most); });
}

std::optional<int> JsonValue::number_if_any(std::string_view key, int least, int most) const {
  const auto found = find(key);
  return found ? std::optional{found->number(least, most)} : std::nullopt;
}

int JsonValue::number_or(std::string_view key, int otherwise, int least, int most) const {
  return number_if_any(key, least, most).value_or(otherwise);
}

bool JsonValue::boolean_or(std::string_view key, bool otherwise) const {
  const auto found = find(key);
  return found ? found->boolean() : otherwise;
}

std::string_view JsonValue::string_or(std::string_view key, std::string_view otherwise) const {
  const auto found = find(key);
  return found ? found->string() : otherwise;
}

std::vector<int> JsonValue::numbers_or_none(std::string_view key) const {
  const auto found = find(key);
  return found ? found->numbers() : std::vector<int>{};
}

std::size_t JsonValue::index_among(std::span<const std::string_view> names) const {
  const std::string_view given = string();
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return same_but_for_case(name, given); });
  if (found == names.end()) {
    reject(text("expected one of {}, not {}", joined(names), in_quotes(given)));
  }
  return found - names.begin();
}

void JsonValue::allow_only(std::span<const std::string> allowed) const {
  for (const JsonValue &member : members()) {
    const std::string_view key = member.own_key();
    if (std::ranges::find(allowed, lower_case(key)) == allowed.end()) {
      reject(text("unknown key {}.{}", in_quotes(key), suggestion(key, allowed)));
    }
  }
}

} // namespace residency::inline util
