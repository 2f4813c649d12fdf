#include "import/profile/launch_groups.hpp"

#include "binary/kernel_pattern.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <utility>

namespace residency::imports {
namespace {

/// It stops at over a century, where two such sums still do not overflow.
long long sum_of_times(long long one_ns, long long other_ns) {
  constexpr long long most_ns = 4'000'000'000'000'000'000;
  return std::min(one_ns + std::min(other_ns, most_ns), most_ns);
}

} // namespace

int KernelNames::number_of(std::string_view printed, std::string_view symbol) {
  if (const auto known = m_numbers.find(printed); known != m_numbers.end()) {
    return known->second;
  }
  constexpr std::size_t most_bytes = 128 * mebibyte;
  m_bytes += printed.size();
  if (m_bytes > most_bytes) {
    throw InputError(
        text("the kernels' names take more than the limit of {} MiB", most_bytes / mebibyte));
  }
  const std::string_view bare = binary::without_descriptor_ending(printed);
  const std::string name = bare.empty() ? "(unnamed)" : binary::demangled(bare);
  const int number = m_numbers.try_emplace(name, m_names.size()).first->second;
  if (std::cmp_equal(number, m_names.size())) {
    const bool was_mangled = name != bare;
    m_names.push_back(
        {name, std::string{was_mangled ? bare : binary::without_descriptor_ending(symbol)}});
  }
  m_numbers.try_emplace(std::string{printed}, number);
  return number;
}

void LaunchTotals::add_launch(std::optional<long long> duration_ns) {
  ++launches;
  timed_launches += duration_ns ? 1 : 0;
  time_ns = sum_of_times(time_ns, duration_ns.value_or(0));
}

void LaunchTotals::add(const LaunchTotals &other) {
  launches += other.launches;
  timed_launches += other.timed_launches;
  time_ns = sum_of_times(time_ns, other.time_ns);
  counters.add(other.counters);
}

std::size_t GroupKeyHash::operator()(const GroupKey &key) const {
  const LaunchShape &shape = key.shape;
  std::size_t hash = 0;
  for (const long long part : std::to_array<long long>(
           {key.kernel, key.gpu, shape.grid_blocks.value_or(0), shape.block.value_or(0),
            shape.vgprs.value_or(0), shape.accumulators.value_or(0), shape.sgprs.value_or(0),
            shape.lds_bytes.value_or(0), shape.scratch_bytes})) {
    constexpr std::size_t odd_multiplier = 0x9e3779b97f4a7c15;
    hash = (hash + part) * odd_multiplier;
  }
  return hash;
}

void LaunchGroups::grow() {
  std::vector<Slot> slots(std::max<std::size_t>(64, 2 * m_slots.size()));
  const std::size_t last = slots.size() - 1;
  for (const Slot slot : m_slots) {
    if (slot.number == 0) {
      continue;
    }
    std::size_t place = slot.hash & last;
    while (slots[place].number != 0) {
      place = (place + 1) & last;
    }
    slots[place] = slot;
  }
  m_slots = std::move(slots);
}

LaunchGroups::Group &LaunchGroups::group_of(const GroupKey &key) {
  if (2 * m_groups.size() >= m_slots.size()) {
    grow();
  }
  // A product's high bits depend on all of its factors' bits.
  const auto hash = static_cast<std::uint32_t>(GroupKeyHash{}(key) >> 32U);
  const std::size_t last = m_slots.size() - 1;
  std::size_t place = hash & last;
  for (; m_slots[place].number != 0; place = (place + 1) & last) {
    const Slot slot = m_slots[place];
    if (slot.hash == hash && m_groups[slot.number - 1].first == key) {
      return m_groups[slot.number - 1];
    }
  }
  if (m_groups.size() == max_launch_groups) {
    throw InputError(text("the profile has more than the limit of {} distinct kernels and shapes",
                          max_launch_groups));
  }
  Group &group = m_groups.emplace_back(key, LaunchTotals{});
  m_slots[place] = {hash, static_cast<std::uint32_t>(m_groups.size())};
  return group;
}

long long launches_in(const LaunchGroups &groups) {
  long long launches = 0;
  for (const auto &[key, totals] : groups) {
    launches += totals.launches;
  }
  return launches;
}

std::string launches_text(long long launches) {
  return text("{} launch{}", launches, launches == 1 ? "" : "es");
}

std::optional<long long> duration_between(long long start_ns, long long end_ns) {
  return end_ns > 0 && end_ns >= start_ns ? std::optional{end_ns - start_ns} : std::nullopt;
}

} // namespace residency::imports
