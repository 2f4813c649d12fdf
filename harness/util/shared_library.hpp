#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace residency::inline util {

/// A library loaded at run time. It is never unloaded, because GPU runtimes leave threads running.
class SharedLibrary {
public:
  /// Loads the first of `candidates` that loads. Throws DeviceError with the loader's reason.
  explicit SharedLibrary(const std::vector<std::string> &candidates);

  /// Throws DeviceError if the library lacks the symbol.
  [[nodiscard]] void *address_of(const char *symbol) const;

  /// The file that was loaded, with links followed.
  [[nodiscard]] std::filesystem::path path() const;

private:
  void *m_handle = nullptr;
  std::string m_name;
};

/// A function of a library, which keeps its name for messages.
template <class Prototype> struct EntryPoint {
  EntryPoint(const SharedLibrary &library, const char *symbol)
      : call(reinterpret_cast<Prototype *>(library.address_of(symbol))), name(symbol) {}

  Prototype *call;
  const char *name;
};

} // namespace residency::inline util

// Declares a member that resolves `function` in the member `library`, with the header's prototype.
// Headers rename versioned functions by macro, so the name is expanded before it is quoted.
#define RESIDENCY_QUOTE(symbol) #symbol
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RESIDENCY_ENTRY(member, function)                                                          \
  EntryPoint<decltype(function)> member { library, RESIDENCY_QUOTE(function) }
// NOLINTEND(bugprone-macro-parentheses)
