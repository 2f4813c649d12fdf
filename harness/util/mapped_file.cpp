#include "util/mapped_file.hpp"

#include "util/error.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace residency::inline util {

MappedFile::MappedFile(const std::string &path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  const bool is_open = file >= 0 && fstat(file, &status) == 0;
  if (is_open && S_ISREG(status.st_mode) && status.st_size > 0) {
    m_size = status.st_size;
    m_address = mmap(nullptr, m_size, PROT_READ, MAP_PRIVATE, file, 0);
  }
  const int error = errno;
  if (file >= 0) {
    close(file);
  }
  if (!is_open || m_address == MAP_FAILED) {
    throw InputError(std::strerror(error));
  }
  if (!S_ISREG(status.st_mode)) {
    throw InputError("it is not a regular file");
  }
}

MappedFile::~MappedFile() {
  if (m_address != nullptr) {
    munmap(m_address, m_size);
  }
}

} // namespace residency::inline util
