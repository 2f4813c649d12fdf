#pragma once

#include "util/files.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s; // NOLINT(readability-identifier-naming): zlib's.

namespace residency::inline util {

/// A file or pipe, plain or gzipped, seen through a window that slides along it. Text arrives as
/// UTF-8 with no byte order mark. Everything here throws InputError.
class InputStream {
public:
  static constexpr std::uint64_t max_unpacked_bytes = std::uint64_t{32} << 30U;

  /// The longest row or record, which the window must hold at once.
  static constexpr std::size_t max_window_bytes = 32 * mebibyte;

  /// Is told how many more bytes of the file, as stored, have been read.
  using OnProgress = std::function<void(std::uint64_t bytes)>;

  explicit InputStream(const std::string &path, OnProgress on_progress = {});

  /// Valid until the next slide.
  [[nodiscard]] std::string_view window() const { return {m_buffer.data(), m_size}; }

  /// Drops all but the window's last `kept_bytes`, and reads on. Returns whether there was more.
  bool slide(std::size_t kept_bytes);

  /// The path, fit for a message.
  [[nodiscard]] const std::string &name() const { return m_name; }
  [[nodiscard]] std::uint64_t bytes_before_window() const { return m_unpacked_bytes - m_size; }
  [[nodiscard]] bool is_gzipped() const;

  [[nodiscard]] const OnProgress &on_progress() const { return m_on_progress; }

  /// Whether the gzip stream stopped short. It is known once the end has been reached.
  [[nodiscard]] bool is_cut_off() const { return m_is_cut_off; }

private:
  struct Close {
    void operator()(gzFile_s *file) const;
  };

  std::size_t read_into(char *place, std::size_t most_bytes);
  void decode_from_mark();
  [[noreturn]] void refuse_size() const;

  std::string m_name;
  OnProgress m_on_progress;
  std::unique_ptr<gzFile_s, Close> m_file;
  std::string m_buffer;
  std::size_t m_size = 0;
  std::uint64_t m_unpacked_bytes = 0;
  std::int64_t m_stored_bytes = 0;
  bool m_is_cut_off = false;
};

} // namespace residency::inline util
