#pragma once

#include <regex.h>

#include <string>
#include <string_view>

namespace residency::binary {

std::string demangled(std::string_view symbol);

/// Without the ".kd" by which a profiler names a kernel's descriptor, however it prints that.
std::string_view without_descriptor_ending(std::string_view printed);

/// What --kernel means everywhere: a kernel is picked if its name or symbol contains the text as it
/// stands, or a match of it as a POSIX extended regular expression.
class KernelPattern {
public:
  explicit KernelPattern(std::string pattern);
  KernelPattern(const KernelPattern &) = delete;
  KernelPattern &operator=(const KernelPattern &) = delete;
  ~KernelPattern();

  [[nodiscard]] bool picks(const std::string &name, std::string_view symbol) const;

  /// Whether it is the whole symbol or name, with or without the arguments.
  [[nodiscard]] bool is_whole(const std::string &name, std::string_view symbol) const;

  /// For a message that nothing was picked: a sentence if this is no regular expression.
  [[nodiscard]] const std::string &syntax_remark() const { return m_syntax_remark; }

private:
  [[nodiscard]] bool is_in(const std::string &name) const;

  std::string m_pattern;
  bool m_may_be_plain; ///< Punctuation alone is no part of a name that anyone means.
  std::string m_syntax_remark;
  regex_t m_regex{}; ///< POSIX's, since std::regex is slow and overflows the stack on long names.
};

} // namespace residency::binary
