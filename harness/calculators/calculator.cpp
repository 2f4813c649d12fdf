#include "calculators/calculator.hpp"

#include "calculators/rules.hpp"
#include "util/find_named.hpp"

namespace residency::calculators {
namespace {

constexpr auto calculators = std::to_array<Calculator>({
    {.name = "model", .description = "residency's own"},
    {.name = "llvm-22",
     .description = "LLVM 22, as in its kernel-resource-usage remarks",
     .rule_for = llvm_22,
     .checked_against = "clang 22"},
    {.name = "hip-6",
     .description = "HIP 6.3's occupancy call",
     .rule_for = hip_6,
     .checked_against = "HIP 6.3.3"},
    {.name = "hip-7", .description = "HIP 7's occupancy call, until July 2026", .rule_for = hip_7},
    {.name = "mesa", .description = "Mesa's ACO compiler in 2026", .rule_for = mesa},
    {.name = "mesa-2019",
     .description = "Mesa's ACO compiler before October 2019",
     .rule_for = mesa_2019},
    {.name = "triton", .description = "the occ.sh script of AMD's Triton fork", .rule_for = triton},
    {.name = "cycles",
     .description = "the HIP launch-bounds rule of Blender Cycles",
     .rule_for = cycles},
});

} // namespace

std::optional<Estimator> Calculator::set_up_for(const Chip &chip, Mode mode) const {
  if (rule_for == nullptr) {
    return Estimator::of_model(chip, mode);
  }
  std::optional<Rule> rule = rule_for(chip, mode);
  return rule ? std::optional{Estimator::of_rule(*std::move(rule), chip, mode)} : std::nullopt;
}

std::span<const Calculator> all_calculators() { return calculators; }

const Calculator &the_model() { return calculators.front(); }

const Calculator &calculator_named(std::string_view name) {
  return find_named(all_calculators(), name, "calculator");
}

} // namespace residency::calculators
