#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <bit>
#include <cstdint>
#include <string_view>

// Searches that compare 16 bytes at a time, for readers of gigabytes.
namespace residency::inline util {

/// A bit for each of the `Size` bytes from `start`, set where it is one of `wanted`.
template <std::size_t Size, std::same_as<char>... Letters>
std::uint64_t bits_of_matches(const char *start, Letters... wanted) {
  static_assert(Size % 16 == 0 && Size <= 64);
  std::uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
  for (std::size_t at = 0; at < Size; at += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(start + at));
    const __m128i matches = (_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)) | ...);
    bits |= static_cast<std::uint64_t>(_mm_movemask_epi8(matches)) << at;
  }
#else
  for (std::size_t at = 0; at < Size; ++at) {
    bits |= static_cast<std::uint64_t>(((start[at] == wanted) || ...)) << at;
  }
#endif
  return bits;
}

/// How many bytes come before the first of `wanted`, or all of them if there is none.
template <std::same_as<char>... Letters>
std::size_t length_before(std::string_view bytes, Letters... wanted) {
  constexpr std::size_t step = 16;
  std::size_t at = 0;
  for (; at + step <= bytes.size(); at += step) {
    if (const std::uint64_t bits = bits_of_matches<step>(&bytes[at], wanted...); bits != 0) {
      return at + std::countr_zero(bits);
    }
  }
  while (at < bytes.size() && ((bytes[at] != wanted) && ...)) {
    ++at;
  }
  return at;
}

} // namespace residency::inline util
