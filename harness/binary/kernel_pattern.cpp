#include "binary/kernel_pattern.hpp"

#include "util/text.hpp"

#include <cxxabi.h>

#include <array>
#include <memory>

namespace residency::binary {

std::string demangled(std::string_view symbol) {
  const std::string mangled{symbol};
  // Without the check, a kernel named "f" would be read as the type float.
  const std::unique_ptr<char, decltype(&std::free)> name{
      mangled.starts_with("_Z") ? abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr)
                                : nullptr,
      std::free};
  return name ? name.get() : mangled;
}

std::string_view without_descriptor_ending(std::string_view printed) {
  for (const std::string_view ending : {" [clone .kd]", " (.kd)", ".kd"}) {
    printed.remove_suffix(printed.ends_with(ending) ? ending.size() : 0);
  }
  return printed;
}

KernelPattern::KernelPattern(std::string pattern)
    : m_pattern(std::move(pattern)), m_may_be_plain(!folded(m_pattern).empty()) {
  if (const int status = regcomp(&m_regex, m_pattern.c_str(), REG_EXTENDED | REG_NOSUB);
      status != 0) {
    std::array<char, 200> reason{};
    regerror(status, &m_regex, reason.data(), reason.size());
    m_syntax_remark =
        text(" {} is not a regular expression: {}.", in_quotes(m_pattern), reason.data());
  }
}

KernelPattern::~KernelPattern() {
  if (m_syntax_remark.empty()) {
    regfree(&m_regex);
  }
}

bool KernelPattern::is_in(const std::string &name) const {
  return (m_may_be_plain && name.find(m_pattern) != std::string::npos) ||
         (m_syntax_remark.empty() && regexec(&m_regex, name.c_str(), 0, nullptr, 0) == 0);
}

bool KernelPattern::picks(const std::string &name, std::string_view symbol) const {
  return is_in(name) || is_in(std::string{symbol});
}

bool KernelPattern::is_whole(const std::string &name, std::string_view symbol) const {
  const std::string head = name.substr(0, name.find('('));
  return m_pattern == symbol || m_pattern == name || m_pattern == head ||
         "void " + m_pattern == head;
}

} // namespace residency::binary
