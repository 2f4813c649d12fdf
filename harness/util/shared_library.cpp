#include "util/shared_library.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <dlfcn.h>
#include <link.h>

namespace residency::inline util {

SharedLibrary::SharedLibrary(const std::vector<std::string> &candidates) {
  std::string reason;
  for (const std::string &candidate : candidates) {
    m_handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (m_handle != nullptr) {
      m_name = candidate;
      return;
    }
    // A library that is there but will not load says more than one that is absent.
    const std::string error = dlerror();
    if (reason.empty() || !error.starts_with(candidate + ": cannot open")) {
      reason = error;
    }
  }
  throw DeviceError(reason);
}

void *SharedLibrary::address_of(const char *symbol) const {
  void *address = dlsym(m_handle, symbol);
  if (address == nullptr) {
    throw DeviceError(text("{} has no entry point {}", m_name, symbol));
  }
  return address;
}

std::filesystem::path SharedLibrary::path() const {
  const link_map *loaded = nullptr;
  dlinfo(m_handle, RTLD_DI_LINKMAP, static_cast<void *>(&loaded));
  return std::filesystem::weakly_canonical(loaded->l_name);
}

} // namespace residency::inline util
