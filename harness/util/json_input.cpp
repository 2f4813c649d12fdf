#include "util/json_input.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <nlohmann/json.hpp>

#include <strings.h>

#include <algorithm>
#include <cmath>

namespace residency {
namespace {

/// The parser would take memory for every level before it failed.
bool nests_too_deeply(std::string_view contents) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t index = 0; index < contents.size(); ++index) {
    const char letter = contents[index];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      index += letter == '\\' ? 1 : 0;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > JsonValue::max_nesting) {
      return true;
    }
  }
  return false;
}

/// Found only once there is an error, so that reading good files builds no paths.
// NOLINTNEXTLINE(misc-no-recursion): nesting is limited.
std::optional<std::string> path_to(const nlohmann::json &from, const nlohmann::json *value) {
  if (&from == value) {
    return "";
  }
  if (from.is_structured()) {
    for (const auto &[key, child] : from.items()) {
      if (const auto rest = path_to(child, value)) {
        return (from.is_array() ? text("[{}]", key) : text(".{}", printable(key))) + *rest;
      }
    }
  }
  return std::nullopt;
}

bool same_but_for_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() &&
         strncasecmp(std::to_address(left.begin()), std::to_address(right.begin()), left.size()) ==
             0;
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the library's destructor allocates.
struct JsonValue::Document {
  std::string file_name;
  nlohmann::json root;
};

JsonValue::JsonValue(std::shared_ptr<const Document> document, const nlohmann::json &value)
    : m_document(std::move(document)), m_value(&value) {}

JsonValue JsonValue::parse(std::string_view contents, const std::string &file_name) {
  auto document = std::make_shared<Document>();
  document->file_name = printable(file_name);
  if (nests_too_deeply(contents)) {
    throw InputError(text("{}: JSON is nested deeper than the limit of {} levels",
                          document->file_name, max_nesting));
  }
  try {
    document->root = nlohmann::json::parse(contents, nullptr, true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception &error) {
    const std::string_view detail = error.what();
    throw InputError(text("{} is not valid JSON: {}", document->file_name,
                          printable(detail.substr(detail.find(' ') + 1, 240))));
  }
  return {document, document->root};
}

void JsonValue::reject(std::string_view problem) const {
  const std::string path = path_to(m_document->root, m_value).value_or("");
  throw InputError(text("{}: {}{}{}", m_document->file_name,
                        path.starts_with('.') ? path.substr(1) : path, path.empty() ? "" : ": ",
                        problem));
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  if (!m_value->is_object()) {
    reject("expected an object");
  }
  const auto &members = m_value->get_ref<const nlohmann::json::object_t &>();
  auto found = members.find(key);
  if (found == members.end()) {
    found = std::ranges::find_if(
        members, [&](const auto &member) { return same_but_for_case(member.first, key); });
  }
  if (found == members.end() || found->second.is_null()) {
    return std::nullopt;
  }
  return JsonValue{m_document, found->second};
}

JsonValue JsonValue::at(std::string_view key) const {
  if (auto found = find(key)) {
    return *std::move(found);
  }
  reject(text("the key {} is missing", in_quotes(key)));
}

std::vector<std::string> JsonValue::keys() const {
  if (!m_value->is_object()) {
    reject("expected an object");
  }
  std::vector<std::string> names;
  for (const auto &member : m_value->items()) {
    names.push_back(member.key());
  }
  return names;
}

std::size_t JsonValue::size() const {
  if (!m_value->is_array()) {
    reject("expected a list");
  }
  return m_value->size();
}

JsonValue JsonValue::item(std::size_t index) const {
  if (index >= size()) {
    reject(text("expected at least {} items", index + 1));
  }
  return {m_document, (*m_value)[index]};
}

int JsonValue::number(int least, int most) const {
  const double value = m_value->is_number() ? m_value->get<double>() : std::nan("");
  if (std::isnan(value) || value < least || value > most || value != std::floor(value)) {
    reject(text("expected a whole number from {} to {}, not {}", least, most,
                m_value->is_number() ? m_value->dump() : text("a {}", m_value->type_name())));
  }
  return static_cast<int>(value);
}

std::uint32_t JsonValue::word() const {
  if (!m_value->is_number_unsigned() || m_value->get<std::uint64_t>() > UINT32_MAX) {
    reject("expected a 32-bit unsigned number");
  }
  return m_value->get<std::uint32_t>();
}

bool JsonValue::boolean() const {
  if (!m_value->is_boolean()) {
    reject("expected true or false");
  }
  return m_value->get<bool>();
}

std::string JsonValue::string() const {
  if (!m_value->is_string()) {
    reject("expected a string");
  }
  return m_value->get<std::string>();
}

std::vector<int> JsonValue::numbers(int least, int most) const {
  return list([&](const JsonValue &item) { return item.number(least, most); });
}

int JsonValue::number_or(std::string_view key, int otherwise, int least, int most) const {
  const auto found = find(key);
  return found ? found->number(least, most) : otherwise;
}

bool JsonValue::boolean_or(std::string_view key, bool otherwise) const {
  const auto found = find(key);
  return found ? found->boolean() : otherwise;
}

std::string JsonValue::string_or(std::string_view key, std::string_view otherwise) const {
  const auto found = find(key);
  return found ? found->string() : std::string{otherwise};
}

std::vector<int> JsonValue::numbers_or_none(std::string_view key) const {
  const auto found = find(key);
  return found ? found->numbers() : std::vector<int>{};
}

std::size_t JsonValue::index_among(std::span<const std::string_view> names) const {
  const std::string given = string();
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return same_but_for_case(name, given); });
  if (found == names.end()) {
    reject(text("expected one of {}, not {}", joined(names), in_quotes(given)));
  }
  return found - names.begin();
}

void JsonValue::allow_only(std::span<const std::string> allowed) const {
  for (const std::string &key : keys()) {
    if (std::ranges::find(allowed, lower_case(key)) == allowed.end()) {
      reject(text("unknown key {}.{}", in_quotes(key), suggestion(key, allowed)));
    }
  }
}

} // namespace residency
