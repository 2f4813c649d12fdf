#include "util/files.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>

namespace residency::inline util {
namespace {

namespace fs = std::filesystem;

std::string from_utf16(std::string bytes, const std::string &path) {
  std::string utf8(2 * bytes.size(), '\0');
  char *input = bytes.data();
  char *output = utf8.data();
  std::size_t input_left = bytes.size();
  std::size_t output_left = utf8.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &input, &input_left, &output, &output_left);
  iconv_close(converter);
  if (input_left != 0) {
    throw InputError(text("{} is not valid UTF-16; save it as UTF-8", printable(path)));
  }
  utf8.resize(utf8.size() - output_left);
  return utf8;
}

} // namespace

void require_not_a_device(const std::string &path) {
  if (fs::is_character_file(path)) {
    const File device{std::fopen(path.c_str(), "rbe")};
    if (device && isatty(fileno(device.get())) == 0) {
      throw InputError(text("{} is a device, not a file", printable(path)));
    }
  }
}

std::string read_bytes(const std::string &path, std::size_t limit_bytes) {
  const File file{std::fopen(path.c_str(), "rbe")};
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) {
    throw_file_error("read", path);
  }
  const auto require_within_limit = [&](std::size_t size) {
    if (size > limit_bytes) {
      throw InputError(text("{} is larger than the limit of {} MiB for this kind of file",
                            printable(path), limit_bytes / mebibyte));
    }
  };
  require_not_a_device(path);
  require_within_limit(status.st_size);
  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 65536> chunk{};
  while (std::feof(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) {
      throw_file_error("read", path);
    }
    require_within_limit(bytes.size());
  }
  return bytes;
}

std::string read_text(const std::string &path, std::size_t limit_bytes) {
  return as_utf8(read_bytes(path, limit_bytes), path);
}

bool starts_as_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string as_utf8(std::string bytes, const std::string &path) {
  if (starts_as_utf16(bytes)) {
    return from_utf16(std::move(bytes), path);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.erase(0, 3);
  }
  return bytes;
}

std::vector<std::string> files_under(const std::string &folder,
                                     std::vector<std::string> &problems) {
  std::vector<std::string> files;
  for (std::vector<fs::path> folders{folder}; !folders.empty();) {
    const fs::path current = std::move(folders.back());
    folders.pop_back();
    std::error_code error;
    std::error_code ignored;
    for (const fs::directory_entry &entry : fs::directory_iterator{current, error}) {
      if (entry.is_regular_file(ignored)) {
        files.push_back(entry.path());
      } else if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) {
        folders.push_back(entry.path());
      }
    }
    if (error) {
      problems.push_back(text("cannot read {}: {}", printable(current.string()), error.message()));
    }
  }
  std::ranges::sort(files);
  return files;
}

std::unique_ptr<std::istream> open_text(const std::string &path) {
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file || fs::is_directory(path)) {
    throw_file_error("read", path, *file ? EISDIR : errno);
  }
  require_not_a_device(path);
  const bool is_utf16 = file->peek() == 0xFF || file->peek() == 0xFE;
  if (is_utf16) {
    std::string bytes{std::istreambuf_iterator<char>{*file}, {}};
    return std::make_unique<std::istringstream>(from_utf16(std::move(bytes), path));
  }
  return file;
}

void throw_file_error(std::string_view action, const std::string &path, int error) {
  throw InputError(text("cannot {} {}: {}", action, printable(path), std::strerror(error)));
}

bool write_all(std::FILE *file, std::string_view contents) {
  return std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

void print(std::string_view contents) {
  if (!write_all(stdout, contents)) {
    throw_file_error("write to", "standard output");
  }
}

void print_aside(std::string_view contents) { write_all(stderr, contents); }

} // namespace residency::inline util
