#include "util/output.hpp"

#include "util/files.hpp"
#include "util/text.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <random>

namespace residency::inline util {
namespace {

namespace fs = std::filesystem;

/// /dev/stdout and /dev/fd/3 lead here. What such a link names may be an ordinary file, which the
/// shell has already opened.
bool is_descriptor(const fs::path &resolved) {
  return resolved.native().starts_with("/proc/") && resolved.parent_path().filename() == "fd";
}

void write_to(std::FILE *file, const std::string &path, const Contents &contents) {
  if (file == nullptr) {
    throw_file_error("write", path);
  }
  contents([&](std::string_view piece) {
    if (!write_all(file, piece)) {
      throw_file_error("write", path);
    }
  });
}

struct RemoveAtExit {
  fs::path path;

  RemoveAtExit(const RemoveAtExit &) = delete;
  RemoveAtExit &operator=(const RemoveAtExit &) = delete;
  explicit RemoveAtExit(fs::path temporary) : path(std::move(temporary)) {}
  ~RemoveAtExit() { unlink(path.c_str()); }
};

void write_atomically(const std::string &path, const Contents &contents, IfExists if_exists) {
  const auto require = [&](int status) {
    if (status != 0) {
      throw_file_error("write", path);
    }
  };
  const fs::path destination = destination_of(path);
  const RemoveAtExit temporary{destination.parent_path() /
                               text(".residency-{}-{}.tmp", getpid(), std::random_device{}())};
  const File file{std::fopen(temporary.path.c_str(), "wxe")};
  write_to(file.get(), path, contents);
  if (struct stat previous{}; stat(destination.c_str(), &previous) == 0) {
    require(fchmod(fileno(file.get()), previous.st_mode & ALLPERMS));
  }
  require(fsync(fileno(file.get())));
  require(if_exists == IfExists::replace ? std::rename(temporary.path.c_str(), destination.c_str())
                                         : link(temporary.path.c_str(), destination.c_str()));
}

} // namespace

std::string destination_of(const std::string &path) {
  constexpr int most_links = 40; // As in Linux.
  fs::path resolved = fs::absolute(path);
  for (int links = 0; links < most_links; ++links) {
    resolved = fs::weakly_canonical(resolved.parent_path()) / resolved.filename();
    if (is_descriptor(resolved) || !fs::is_symlink(resolved)) {
      return resolved;
    }
    resolved = resolved.parent_path() / fs::read_symlink(resolved);
  }
  throw_file_error("write", path, ELOOP);
}

bool is_standard_output(const std::string &path) {
  return path == "-" || (!path.empty() && destination_of(path) == text("/proc/{}/fd/1", getpid()));
}

bool is_stream(const std::string &path) {
  return path == "-" ||
         (!path.empty() && (is_descriptor(destination_of(path)) || fs::is_other(path)));
}

bool holds_something(const std::string &path) {
  return !is_stream(path) && fs::is_regular_file(path) && !fs::is_empty(path);
}

void require_writable(const std::string &path) {
  if (is_standard_output(path)) {
    return;
  }
  if (fs::is_directory(path)) {
    throw_file_error("write", path, EISDIR);
  }
  const auto require_access = [&](const fs::path &needed) {
    if (access(needed.c_str(), W_OK) != 0) {
      throw_file_error("write", path);
    }
  };
  if (is_stream(path) || fs::exists(path)) {
    require_access(path);
  }
  if (!is_stream(path)) {
    require_access(fs::path{destination_of(path)}.parent_path() / ".");
  }
}

void write_output(const std::string &path, const Contents &contents, IfExists if_exists) {
  require_writable(path);
  if (is_standard_output(path)) {
    contents(print);
  } else if (is_stream(path)) {
    write_to(File{std::fopen(path.c_str(), "ae")}.get(), path, contents);
  } else {
    write_atomically(path, contents, if_exists);
  }
}

void write_output(const std::string &path, std::string_view contents, IfExists if_exists) {
  write_output(path, [&](const Sink &sink) { sink(contents); }, if_exists);
}

std::string with_tag(const std::string &path, std::string_view tag) {
  fs::path tagged = path;
  return tagged.replace_filename(
      text("{}{}{}", tagged.stem().string(), tag, tagged.extension().string()));
}

} // namespace residency::inline util
