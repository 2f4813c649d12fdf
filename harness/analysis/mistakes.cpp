#include "analysis/mistakes.hpp"

#include "model/occupancy.hpp"
#include "util/rounding.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace residency::analysis {
namespace {

/// What a calculator starts from. The record is in the kernel's mode.
struct Premises {
  Architecture record;
  Kernel kernel;

  bool operator==(const Premises &) const = default;
};

struct Mistake {
  std::string_view amd; ///< What "it" does.
  std::string_view nvidia{};
  void (*make)(Premises &);
};

void take_wave64_for_wave32(Premises &taken) {
  Architecture &record = taken.record;
  if (record.has_modes && record.wave_size == 64 && record.vgprs_per_simd) {
    record.wave_size = 32;
    *record.vgprs_per_simd *= 2;
    record.vgpr_granule *= 2;
  }
}

void take_one_cu_s_simds(Premises &taken) {
  if (taken.record.unit == Unit::wgp) {
    taken.record.simds_per_cu = std::max(1, taken.record.simds_per_cu / 2);
  }
}

void take_256_vgprs(Premises &taken) {
  Architecture &record = taken.record;
  if (record.has_modes) {
    record.vgprs_per_simd = 256 * 32 / record.wave_size;
    record.vgpr_granule = 8 * 32 / record.wave_size;
  }
}

void take_the_descriptor_s_granule(Premises &taken) {
  Architecture &record = taken.record;
  if (record.has_modes) {
    record.vgpr_granule =
        Isa::parse(record.target.c_str()).descriptor_vgpr_granule(record.wave_size);
  }
}

void round_vgprs_by_mask(Premises &taken) {
  if (!std::has_single_bit(static_cast<unsigned>(taken.record.vgpr_granule))) {
    const int granule = std::exchange(taken.record.vgpr_granule, 1);
    taken.record.vgprs_per_wave += granule;
    taken.kernel.vgprs = round_up_by_mask(taken.kernel.vgprs, granule);
  }
}

void take_one_cu_s_lds(Premises &taken) {
  if (taken.record.unit == Unit::wgp && taken.record.lds_per_cu) {
    *taken.record.lds_per_cu /= 2;
  }
}

void pool_the_simds(Premises &taken) {
  Architecture &record = taken.record;
  const int simds = std::exchange(record.simds_per_cu, 1);
  record.waves_per_simd *= simds;
  for (std::optional<int> *file : {&record.vgprs_per_simd, &record.sgprs_per_simd}) {
    if (*file) {
      **file *= simds;
    }
  }
}

// They are made in this order. Pooling comes last, since it multiplies what the others set.
constexpr auto known_mistakes = std::to_array<Mistake>({
    {.amd = "assumes 8 wave slots per SIMD",
     .nvidia = "assumes 32 warps per SM",
     .make = [](Premises &taken) { taken.record.waves_per_simd = 8; }},
    {.amd = "assumes 16 wave slots per SIMD",
     .nvidia = "assumes 64 warps per SM",
     .make = [](Premises &taken) { taken.record.waves_per_simd = 16; }},
    {.amd = "counts a wave64 kernel as wave32", .make = take_wave64_for_wave32},
    {.amd = "counts two of a WGP's four SIMDs", .make = take_one_cu_s_simds},
    {.amd = "assumes a file of 256 VGPRs", .make = take_256_vgprs},
    {.amd = "rounds VGPRs to the descriptor's granule, not the hardware's",
     .make = take_the_descriptor_s_granule},
    {.amd = "rounds VGPRs as if their granule were a power of two", .make = round_vgprs_by_mask},
    {.amd = "does not round VGPRs up to their granule",
     .nvidia = "does not round registers up to their granule",
     .make = [](Premises &taken) { taken.record.vgpr_granule = 1; }},
    {.amd = "leaves out VGPRs",
     .nvidia = "leaves out registers",
     .make = [](Premises &taken) { taken.record.vgprs_per_simd.reset(); }},
    {.amd = "leaves out AGPRs", .make = [](Premises &taken) { taken.kernel.agprs = 0; }},
    {.amd = "leaves out SGPRs",
     .make = [](Premises &taken) { taken.record.sgprs_per_simd.reset(); }},
    {.amd = "leaves out the trap handler's SGPRs",
     .make = [](Premises &taken) { taken.record.sgpr_reserve = 0; }},
    {.amd = "does not round SGPRs up to their granule",
     .make = [](Premises &taken) { taken.record.sgpr_granule = 1; }},
    {.amd = "leaves out LDS",
     .nvidia = "leaves out shared memory",
     .make = [](Premises &taken) { taken.kernel.lds_bytes = 0; }},
    {.amd = "does not round LDS up to its granule",
     .nvidia = "does not round shared memory up to its granule",
     .make = [](Premises &taken) { taken.record.lds_granule = 1; }},
    {.amd = "leaves out the LDS reserved for each block",
     .nvidia = "leaves out the driver's shared memory",
     .make = [](Premises &taken) { taken.record.lds_reserve = 0; }},
    {.amd = "gives a WGP the LDS of one CU", .make = take_one_cu_s_lds},
    {.amd = "leaves out the limit on barriers",
     .nvidia = "leaves out the limit on blocks",
     .make = [](Premises &taken) { taken.record.barriers_per_cu.reset(); }},
    {.amd = "pools the registers of a CU's SIMDs",
     .nvidia = "pools the registers of an SM's partitions",
     .make = pool_the_simds},
});

constexpr int most_mistakes_at_once = 6;

/// With more than this many explanations of one answer, the points have established little.
constexpr std::size_t most_alternatives = 2;

constexpr unsigned bit_of(std::size_t mistake) { return 1U << mistake; }

/// The mistakes that could change an answer on this target, in any wave size.
unsigned possible_mistakes(const Architecture &record) {
  const Kernel demanding{.block = 256,
                         .vgprs = 88,
                         .agprs = record.agpr_file == AgprFile::none ? 0 : 8,
                         .lds_bytes = 1};
  const Mode widest{.wave_size = record.has_modes ? 64 : 0};
  unsigned possible = 0;
  for (const Mode mode : {Mode{}, widest}) {
    const Premises right{in_mode(record, mode), demanding};
    for (std::size_t index = 0; index < known_mistakes.size(); ++index) {
      Premises taken = right;
      known_mistakes.at(index).make(taken);
      possible |= taken != right ? bit_of(index) : 0;
    }
  }
  return possible;
}

/// The smallest first.
std::vector<unsigned> combinations_of(unsigned mistakes) {
  std::vector<unsigned> combinations;
  for (unsigned subset = mistakes; subset != 0; subset = (subset - 1) & mistakes) {
    if (std::popcount(subset) <= most_mistakes_at_once) {
      combinations.push_back(subset);
    }
  }
  std::ranges::sort(combinations, {},
                    [](unsigned each) { return std::pair{std::popcount(each), each}; });
  return combinations;
}

std::string sentence_for(unsigned mistakes, Vendor vendor) {
  std::vector<std::string_view> parts;
  for (std::size_t index = 0; index < known_mistakes.size(); ++index) {
    const Mistake &mistake = known_mistakes.at(index);
    if ((mistakes & bit_of(index)) != 0) {
      parts.push_back(vendor == Vendor::nvidia && !mistake.nvidia.empty() ? mistake.nvidia
                                                                          : mistake.amd);
    }
  }
  return "it " + joined(parts, ", and ");
}

} // namespace

MistakeFinder::MistakeFinder(Architecture record, std::span<const Answered> answers)
    : m_record(std::move(record)) {
  m_record.doubts.clear();
  for (const Combination tried : combinations_of(possible_mistakes(m_record))) {
    const auto is_part_of_it = [&](Combination found) { return (tried & found) == found; };
    const auto is_reproduced = [&](const Answered &answer) {
      return blocks_with(tried, answer.kernel) == answer.blocks_per_cu;
    };
    if (std::ranges::none_of(m_explanations, is_part_of_it) &&
        std::ranges::all_of(answers, is_reproduced)) {
      m_explanations.push_back(tried);
    }
  }
}

int MistakeFinder::blocks_with(Combination mistakes, const Kernel &kernel) const {
  Premises taken{in_mode(m_record, kernel.mode), kernel};
  for (Combination left = mistakes; left != 0; left &= left - 1) {
    known_mistakes.at(std::countr_zero(left)).make(taken);
  }
  return occupancy_of(taken.record, taken.kernel).blocks_per_cu;
}

/// Drops each mistake without which this answer, which is not the model's, stays the same.
MistakeFinder::Combination MistakeFinder::those_that_matter(Combination mistakes,
                                                            const Answered &answer) const {
  Combination kept = mistakes;
  for (Combination left = mistakes; left != 0; left &= left - 1) {
    const Combination without = kept & ~bit_of(std::countr_zero(left));
    if (without != 0 && blocks_with(without, answer.kernel) == answer.blocks_per_cu) {
      kept = without;
    }
  }
  return kept;
}

std::optional<std::string> MistakeFinder::cause_for(const Answered &answer) {
  std::vector<Combination> alternatives;
  for (const Combination explanation : m_explanations) {
    const Combination that_matter = those_that_matter(explanation, answer);
    if (std::ranges::count(alternatives, that_matter) == 0) {
      alternatives.push_back(that_matter);
    }
  }
  if (alternatives.empty() || alternatives.size() > most_alternatives) {
    return std::nullopt;
  }
  std::string &sentence = m_sentences[alternatives];
  if (sentence.empty()) {
    for (const Combination each : alternatives) {
      sentence += (sentence.empty() ? "" : "; or else ") + sentence_for(each, m_record.vendor);
    }
  }
  return sentence;
}

} // namespace residency::analysis
