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
#include <memory>
#include <random>

namespace residency {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE *file) const { static_cast<void>(std::fclose(file)); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail(std::string_view action, const std::string &path, int error = errno) {
  throw InputError(text("cannot {} {}: {}", action, printable(path), std::strerror(error)));
}

bool write_all(std::FILE *file, std::string_view contents) {
  return std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

/// Renaming over /dev/null or a pipe would destroy it.
bool is_stream(const std::string &path) { return fs::is_other(fs::status(path)); }

/// Renaming over a symbolic link would replace the link and leave its file stale.
fs::path destination_of(const std::string &path) {
  return fs::weakly_canonical(fs::absolute(path));
}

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

std::string read_bytes(const std::string &path, std::size_t limit_bytes) {
  const File file{std::fopen(path.c_str(), "rbe")};
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) {
    fail("read", path);
  }
  const auto require_within_limit = [&](std::size_t size) {
    if (size > limit_bytes) {
      throw InputError(text("{} is larger than the limit of {} MiB for this kind of file",
                            printable(path), limit_bytes / mebibyte));
    }
  };
  if (S_ISCHR(status.st_mode) && isatty(fileno(file.get())) == 0) {
    throw InputError(text("{} is a device, not a file", printable(path)));
  }
  require_within_limit(status.st_size);
  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 65536> chunk{};
  while (std::feof(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) {
      fail("read", path);
    }
    require_within_limit(bytes.size());
  }
  return bytes;
}

std::string read_text(const std::string &path, std::size_t limit_bytes) {
  std::string bytes = read_bytes(path, limit_bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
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

void require_not_an_input(const std::string &output, const std::vector<std::string> &inputs) {
  for (const std::string &input : inputs) {
    if (std::error_code ignored; fs::equivalent(output, input, ignored)) {
      throw InputError(text("{} is an input, so it cannot be the output too", printable(output)));
    }
  }
}

void require_writable(const std::string &path) {
  if (fs::is_directory(path)) {
    fail("write", path, EISDIR);
  }
  const bool allowed =
      (!fs::exists(path) || access(path.c_str(), W_OK) == 0) &&
      (is_stream(path) || access((destination_of(path).parent_path() / ".").c_str(), W_OK) == 0);
  if (!allowed) {
    fail("write", path);
  }
}

void write_atomically(const std::string &path, std::string_view contents, IfExists if_exists) {
  require_writable(path);
  if (is_stream(path)) {
    const File stream{std::fopen(path.c_str(), "we")};
    if (!stream || !write_all(stream.get(), contents)) {
      fail("write", path);
    }
    return;
  }
  const fs::path destination = destination_of(path);
  const fs::path temporary =
      destination.parent_path() / text(".residency-{}-{}.tmp", getpid(), std::random_device{}());
  const File file{std::fopen(temporary.c_str(), "wxe")};
  struct stat previous{};
  const bool written =
      file && write_all(file.get(), contents) &&
      (stat(destination.c_str(), &previous) != 0 ||
       fchmod(fileno(file.get()), previous.st_mode & ALLPERMS) == 0) &&
      fsync(fileno(file.get())) == 0 &&
      (if_exists == IfExists::replace ? std::rename(temporary.c_str(), destination.c_str())
                                      : link(temporary.c_str(), destination.c_str())) == 0;
  const int error = errno;
  unlink(temporary.c_str());
  if (!written) {
    fail("write", path, error);
  }
}

void print(std::string_view contents) {
  if (!write_all(stdout, contents)) {
    fail("write to", "standard output");
  }
}

void print_aside(std::string_view contents) { write_all(stderr, contents); }

} // namespace residency
