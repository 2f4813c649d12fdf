#include "device/cu_mask.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <charconv>

namespace residency::device {

std::vector<std::uint32_t> parse_cu_mask(std::string_view hexadecimal) {
  std::string digits = lower_case(hexadecimal);
  digits.erase(0, digits.starts_with("0x") ? 2 : 0);
  if (!hexadecimal.empty() && (digits.find_first_not_of("0123456789abcdef") != std::string::npos ||
                               digits.find_first_not_of('0') == std::string::npos)) {
    throw InputError(text("--cu-mask takes hexadecimal digits with at least one bit set, such as "
                          "0xffff, not {}",
                          in_quotes(hexadecimal)));
  }
  constexpr std::size_t digits_per_word = 8;
  std::vector<std::uint32_t> words;
  while (!digits.empty()) {
    const std::size_t start = digits.size() - std::min(digits.size(), digits_per_word);
    std::from_chars(&digits[start], digits.data() + digits.size(), words.emplace_back(), 16);
    digits.erase(start);
  }
  return words;
}

std::vector<bool> mask_bits(std::span<const std::uint32_t> cu_mask) {
  std::vector<bool> bits;
  for (const std::uint32_t word : cu_mask) {
    for (unsigned bit = 0; bit < 32; ++bit) {
      bits.push_back(((word >> bit) & 1U) != 0);
    }
  }
  return bits;
}

void apply_cu_mask(std::span<const std::uint32_t> cu_mask, int dies, DeviceIdentity &device) {
  const std::vector<bool> bits = mask_bits(cu_mask);
  if (bits.empty()) {
    return;
  }
  int highest = static_cast<int>(bits.size()) - 1;
  while (highest > 0 && !bits[highest]) {
    --highest;
  }
  if (highest >= device.cus) {
    throw InputError(text("--cu-mask sets bit {}, but {} has only {} {}s", highest, device.id,
                          device.cus, name_of(device.unit)));
  }
  // Blocks go to every die in turn, so those of a die with no CU would never run.
  std::vector<bool> die_has_cu(dies);
  for (int bit = 0; bit <= highest; ++bit) {
    die_has_cu[bit % dies] = die_has_cu[bit % dies] || bits[bit];
  }
  if (const auto empty = std::ranges::find(die_has_cu, false); empty != die_has_cu.end()) {
    throw InputError(text("--cu-mask leaves die {} of {} with no CU, which would hang the queue. "
                          "Bits go round the {} dies, so set at least one for each, as in {:#x}",
                          empty - die_has_cu.begin(), device.id, dies, (1U << dies) - 1));
  }
  device.cus = static_cast<int>(std::ranges::count(bits, true));
}

} // namespace residency::device
