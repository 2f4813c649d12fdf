#include "util/escape.hpp"

#include "util/text.hpp"

#include <cctype>

namespace residency::inline util {

std::string html_text(std::string_view original) {
  std::string result;
  for (const char letter : printable(original)) {
    if (std::string_view{"&<>\"'"}.find(letter) != std::string_view::npos) {
      result += text("&#{};", static_cast<int>(letter));
    } else {
      result += letter;
    }
  }
  return result;
}

std::string markdown_text(std::string_view original) {
  const std::string clean = printable(original);
  const auto is_alphanumeric = [&](std::size_t index) {
    return index < clean.size() && std::isalnum(static_cast<unsigned char>(clean[index])) != 0;
  };
  std::string result;
  for (std::size_t index = 0; index < clean.size(); ++index) {
    const char letter = clean[index];
    if (letter == '<' || letter == '>' || letter == '&') {
      result += html_text({&letter, 1});
      continue;
    }
    // An underscore inside a word, as in sm_90, starts no emphasis.
    const bool is_markup =
        letter == '_' ? !is_alphanumeric(index - 1) || !is_alphanumeric(index + 1)
                      : std::string_view{"\\`*[]|~$#"}.find(letter) != std::string_view::npos;
    result.append(is_markup ? 1 : 0, '\\').push_back(letter);
  }
  return result;
}

std::string link_target(const std::string &path) {
  std::string encoded;
  for (const unsigned char byte : path) {
    const bool is_safe =
        std::isalnum(byte) != 0 ||
        std::string_view{"/-_."}.find(static_cast<char>(byte)) != std::string_view::npos;
    encoded += is_safe ? std::string(1, static_cast<char>(byte)) : text("%{:02X}", byte);
  }
  return encoded;
}

std::string csv_cell(std::string_view original) {
  std::string cell = printable(original);
  if (trimmed(cell).find_first_of("=+-@") == 0) {
    cell.insert(0, 1, '\'');
  }
  if (cell.find_first_of(",;\"") == std::string::npos) {
    return cell;
  }
  std::string result = "\"";
  for (const char letter : cell) {
    result.append(letter == '"' ? 2 : 1, letter);
  }
  return result + '"';
}

std::string file_name_part(std::string_view original) {
  constexpr std::size_t longest = 64;
  std::string result;
  for (const char letter : lower_case(original.substr(0, longest))) {
    const bool follows_word = !result.empty() && result.back() != '-' && result.back() != '.';
    if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9')) {
      result += letter;
    } else if (follows_word) {
      result += letter == '.' || letter == '_' ? letter : '-';
    }
  }
  result.erase(result.find_last_not_of("-.") + 1);
  return result.empty() ? "unknown" : result;
}

} // namespace residency::inline util
