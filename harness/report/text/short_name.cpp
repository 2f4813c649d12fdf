#include "report/text/short_name.hpp"

#include "util/text.hpp"

#include <cctype>

namespace residency::report {
namespace {

std::string_view without_arguments(std::string_view name) {
  int depth = 0;
  for (std::size_t at = name.ends_with(')') ? name.size() - 1 : 0; at > 0; --at) {
    depth += name[at] == ')' ? 1 : 0;
    depth -= name[at] == '(' ? 1 : 0;
    if (depth == 0) {
      return name.substr(0, at);
    }
  }
  return name;
}

bool is_in_identifier(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::string without_namespaces(std::string_view name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string result;
  while (!name.empty()) {
    if (name.starts_with(anonymous)) {
      name.remove_prefix(anonymous.size());
    } else if (name.starts_with("::") && !result.empty() && is_in_identifier(result.back())) {
      while (!result.empty() && is_in_identifier(result.back())) {
        result.pop_back();
      }
      name.remove_prefix(2);
    } else {
      result += name.front();
      name.remove_prefix(1);
    }
  }
  return result;
}

} // namespace

std::string short_kernel_name(std::string_view name, std::size_t longest) {
  constexpr std::string_view return_type = "void ";
  name.remove_prefix(name.starts_with(return_type) ? return_type.size() : 0);
  return shortened(without_namespaces(without_arguments(name)), longest);
}

} // namespace residency::report
