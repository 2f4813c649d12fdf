#include "util/input_stream.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <zlib.h>

#include <algorithm>
#include <filesystem>

namespace residency::inline util {
namespace {

/// It stays in the processor's cache between being read and being parsed.
constexpr std::size_t piece_bytes = mebibyte / 4;

/// Only a spreadsheet writes UTF-16, and such a file is converted whole.
constexpr std::size_t max_utf16_bytes = 64 * mebibyte;

} // namespace

void InputStream::Close::operator()(gzFile_s *file) const { gzclose_r(file); }

InputStream::InputStream(const std::string &path, OnProgress on_progress)
    : m_name(printable(path)), m_on_progress(std::move(on_progress)),
      m_file(gzopen(path.c_str(), "rbe")) {
  if (!m_file) {
    throw_file_error("read", path);
  }
  require_not_a_device(path);
  std::error_code has_no_size;
  if (std::filesystem::file_size(path, has_no_size) > max_unpacked_bytes && !has_no_size) {
    refuse_size();
  }
  gzbuffer(m_file.get(), piece_bytes / 4);
  slide(0);
  decode_from_mark();
}

void InputStream::refuse_size() const {
  throw InputError(
      text("{} is larger than the limit of {} GiB, unpacked", m_name, max_unpacked_bytes >> 30U));
}

bool InputStream::is_gzipped() const { return gzdirect(m_file.get()) == 0; }

std::size_t InputStream::read_into(char *place, std::size_t most_bytes) {
  const int bytes = gzread(m_file.get(), place, static_cast<unsigned>(most_bytes));
  int status = Z_OK;
  gzerror(m_file.get(), &status);
  if (status == Z_ERRNO) {
    throw_file_error("read", m_name);
  }
  if (bytes < 0) {
    throw InputError(text("{} is a damaged gzip file", m_name));
  }
  m_is_cut_off = m_is_cut_off || status == Z_BUF_ERROR;
  m_unpacked_bytes += bytes;
  if (m_unpacked_bytes > max_unpacked_bytes) {
    refuse_size();
  }
  // A pipe has no offset.
  if (const std::int64_t offset = gzoffset(m_file.get());
      m_on_progress && offset > m_stored_bytes) {
    m_on_progress(offset - m_stored_bytes);
    m_stored_bytes = offset;
  }
  return bytes;
}

bool InputStream::slide(std::size_t kept_bytes) {
  if (kept_bytes >= max_window_bytes) {
    throw InputError(text("{} has a row or record longer than the limit of {} MiB", m_name,
                          max_window_bytes / mebibyte));
  }
  std::char_traits<char>::move(m_buffer.data(), m_buffer.data() + m_size - kept_bytes, kept_bytes);
  // What is kept will be parsed again, so doubling keeps the work in proportion to the size.
  const std::size_t wanted_bytes = std::max(piece_bytes, kept_bytes);
  m_buffer.resize(std::max(m_buffer.size(), kept_bytes + wanted_bytes));
  m_size = kept_bytes + read_into(m_buffer.data() + kept_bytes, wanted_bytes);
  return m_size > kept_bytes;
}

void InputStream::decode_from_mark() {
  const bool is_utf16 = starts_as_utf16(window());
  std::string bytes{window()};
  while (is_utf16 && slide(0)) {
    bytes += window();
    if (bytes.size() > max_utf16_bytes) {
      throw InputError(text("{} is UTF-16, for which the limit is {} MiB. Save it as UTF-8", m_name,
                            max_utf16_bytes / mebibyte));
    }
  }
  m_buffer = as_utf8(std::move(bytes), m_name);
  m_size = m_buffer.size();
  m_unpacked_bytes = m_size;
}

} // namespace residency::inline util
