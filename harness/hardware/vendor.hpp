#pragma once

#include "hardware/kernel.hpp"

namespace residency::inline hardware {

enum class Vendor { amd, nvidia, other };
constexpr auto names_of(Vendor /*tag*/) {
  return std::to_array<std::string_view>({"amd", "nvidia", "other"});
}

/// What a vendor calls things, for text that people read. Keys in files are AMD's on any GPU.
struct Vocabulary {
  std::string_view wave;
  std::string_view simd;
  std::string_view lds;
  std::array<std::string_view, all_resources.size()> resources;

  [[nodiscard]] constexpr std::string_view of(Resource resource) const {
    return resources.at(static_cast<std::size_t>(resource));
  }
};

constexpr Vocabulary vocabulary_of(Vendor vendor) {
  if (vendor == Vendor::nvidia) {
    return {.wave = "warp",
            .simd = "partition",
            .lds = "shared memory",
            .resources = {"warps", "registers", "sgprs", "shared memory", "blocks"}};
  }
  return {.wave = "wave", .simd = "SIMD", .lds = "LDS", .resources = names_of(Resource{})};
}

} // namespace residency::inline hardware
