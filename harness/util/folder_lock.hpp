#pragma once

#include "util/files.hpp"

#include <sys/file.h>

namespace residency::inline util {

/// Waits until no other process holds this folder's lock, and holds it for as long as it lives.
class FolderLock {
public:
  explicit FolderLock(const std::string &folder) : m_folder(std::fopen(folder.c_str(), "re")) {
    if (!m_folder || flock(fileno(m_folder.get()), LOCK_EX) != 0) {
      throw_file_error("lock", folder);
    }
  }

private:
  File m_folder;
};

} // namespace residency::inline util
