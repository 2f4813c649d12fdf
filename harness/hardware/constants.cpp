#include "hardware/constants.hpp"

#include <type_traits>
#include <variant>

namespace residency::inline hardware {
namespace {

using Limit = std::optional<int>;
using Member = std::variant<int Architecture::*, Limit Architecture::*, AgprFile Architecture::*,
                            bool Architecture::*>;

/// In the order of Constant.
constexpr auto members = std::to_array<Member>({
    &Architecture::wave_size,
    &Architecture::simds_per_cu,
    &Architecture::waves_per_simd,
    &Architecture::threads_per_block,
    &Architecture::vgprs_per_simd,
    &Architecture::vgpr_granule,
    &Architecture::vgprs_per_wave,
    &Architecture::sgprs_per_simd,
    &Architecture::sgpr_granule,
    &Architecture::sgpr_reserve,
    &Architecture::sgprs_per_wave,
    &Architecture::lds_per_cu,
    &Architecture::lds_per_block,
    &Architecture::lds_granule,
    &Architecture::lds_reserve,
    &Architecture::barriers_per_cu,
    &Architecture::waves_per_engine_per_queue,
    &Architecture::agpr_file,
    &Architecture::every_block_takes_a_barrier,
});
static_assert(members.size() == static_cast<std::size_t>(Constant::hardware_queues));

Member member_of(Constant constant) { return members.at(static_cast<std::size_t>(constant)); }

Limit as_number(Limit limit) { return limit; }
template <class Value> Limit as_number(Value value) { return static_cast<int>(value); }

void assign(Limit &limit, Limit value) { limit = value; }
template <class Value> void assign(Value &constant, Limit value) {
  if (value) {
    constant = static_cast<Value>(*value);
  }
}

} // namespace

std::optional<int> value_of(const Architecture &architecture, Constant constant) {
  return std::visit([&](auto member) { return as_number(architecture.*member); },
                    member_of(constant));
}

std::optional<int> value_of(const Chip &chip, Constant constant) {
  return constant == Constant::hardware_queues ? chip.hardware_queues
                                               : value_of(chip.architecture, constant);
}

void set_value(Architecture &architecture, Constant constant, std::optional<int> value) {
  std::visit([&](auto member) { assign(architecture.*member, value); }, member_of(constant));
}

void set_value(Chip &chip, Constant constant, std::optional<int> value) {
  if (constant == Constant::hardware_queues) {
    assign(chip.hardware_queues, value);
  } else {
    set_value(chip.architecture, constant, value);
  }
}

bool is_limit(Constant constant) {
  return constant != Constant::hardware_queues &&
         std::holds_alternative<Limit Architecture::*>(member_of(constant));
}

} // namespace residency::inline hardware
