#pragma once

#include <string>
#include <string_view>

namespace residency::inline util {

/// A file's bytes, read from disk only where they are touched.
class MappedFile {
public:
  /// Throws InputError, whose message does not repeat the path.
  explicit MappedFile(const std::string &path);
  MappedFile(const MappedFile &) = delete;
  MappedFile &operator=(const MappedFile &) = delete;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const {
    return {static_cast<const char *>(m_address), m_size};
  }

private:
  void *m_address = nullptr;
  std::size_t m_size = 0;
};

} // namespace residency::inline util
