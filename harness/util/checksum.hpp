#pragma once

#include "util/text.hpp"

#include <zlib.h>

namespace residency::inline util {

/// CRC-32, as eight hexadecimal digits.
inline std::string checksum_of(std::string_view bytes) {
  return text("{:08x}", crc32_z(0, reinterpret_cast<const Bytef *>(bytes.data()), bytes.size()));
}

} // namespace residency::inline util
