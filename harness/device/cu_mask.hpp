#pragma once

#include "result/result.hpp"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace residency::device {

/// Reads hexadecimal digits, with or without "0x", into words with the lowest first. Empty text
/// gives no words. Throws InputError for other text, and for a mask that enables nothing.
std::vector<std::uint32_t> parse_cu_mask(std::string_view hexadecimal);

std::vector<bool> mask_bits(std::span<const std::uint32_t> cu_mask);

/// Makes `device` describe what the mask leaves. Throws InputError if it names a CU that is not
/// there, or leaves one of the `dies` with none.
void apply_cu_mask(std::span<const std::uint32_t> cu_mask, int dies, DeviceIdentity &device);

} // namespace residency::device
