#pragma once

#include "import/profile/counters.hpp"
#include "import/profile/launch_shape.hpp"

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

// Launches are added up as they are read, so memory grows only with the kinds of launch.
namespace residency::imports {

constexpr std::size_t max_launch_groups = 500'000;

struct KernelName {
  std::string name;   ///< Demangled.
  std::string symbol; ///< Empty if the profile has only the name.
};

/// Gives each kernel one number, however profilers print it.
class KernelNames {
public:
  /// Throws InputError past the limit on their total size.
  int number_of(std::string_view printed, std::string_view symbol = {});
  [[nodiscard]] const KernelName &operator[](long long number) const { return m_names.at(number); }
  [[nodiscard]] std::size_t size() const { return m_names.size(); }

private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::vector<KernelName> m_names;
  std::unordered_map<std::string, int, Hash, std::equal_to<>> m_numbers;
  std::size_t m_bytes = 0;
};

struct GroupKey {
  long long kernel = 0;
  long long gpu = 0;
  LaunchShape shape{};

  bool operator==(const GroupKey &) const = default;
};

struct LaunchTotals {
  long long launches = 0;
  long long timed_launches = 0;
  long long time_ns = 0;
  CounterTotals counters{};

  void add_launch(std::optional<long long> duration_ns);
  void add(const LaunchTotals &other);
  [[nodiscard]] std::optional<long long> time_if_any_ns() const {
    return timed_launches > 0 ? std::optional{time_ns} : std::nullopt;
  }
};

struct GroupKeyHash {
  std::size_t operator()(const GroupKey &key) const;
};

/// A hash table that keeps its groups side by side, in the order that they came. With many shapes,
/// std::unordered_map spends more on following pointers than it takes to read the file.
class LaunchGroups {
public:
  using Group = std::pair<const GroupKey, LaunchTotals>;

  LaunchGroups() = default;
  LaunchGroups(LaunchGroups &&) = default;
  LaunchGroups &operator=(LaunchGroups &&) = default;

  /// Adds the group if it is new. It never moves. Throws InputError past `max_launch_groups`.
  Group &group_of(const GroupKey &key);
  LaunchTotals &operator[](const GroupKey &key) { return group_of(key).second; }

  /// Frees each group once it has been visited, so that a copy does not double the memory.
  template <class Visit> void drain(Visit visit) {
    m_slots = std::vector<Slot>{};
    for (; !m_groups.empty(); m_groups.pop_front()) {
      visit(m_groups.front().first, m_groups.front().second);
    }
  }

  [[nodiscard]] auto begin() const { return m_groups.begin(); }
  [[nodiscard]] auto end() const { return m_groups.end(); }
  [[nodiscard]] auto begin() { return m_groups.begin(); }
  [[nodiscard]] auto end() { return m_groups.end(); }
  [[nodiscard]] std::size_t size() const { return m_groups.size(); }
  [[nodiscard]] bool empty() const { return m_groups.empty(); }

private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t number = 0; ///< Of a group, from 1. 0 in a free slot.
  };

  void grow();

  std::deque<Group> m_groups;
  std::vector<Slot> m_slots; ///< A power of two, and at most half full.
};

long long launches_in(const LaunchGroups &groups);

/// "1 launch", "2 launches".
std::string launches_text(long long launches);

/// Nothing for a launch that the profiler did not time, or whose clock readings are unusable.
std::optional<long long> duration_between(long long start_ns, long long end_ns);

} // namespace residency::imports
