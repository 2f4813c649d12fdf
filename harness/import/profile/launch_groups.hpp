#pragma once

#include "import/profile/counters.hpp"
#include "import/profile/launch_shape.hpp"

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
using LaunchGroups = std::unordered_map<GroupKey, LaunchTotals, GroupKeyHash>;

/// Adds the group if it is new. Throws InputError past `max_launch_groups`.
LaunchGroups::value_type &group_of(LaunchGroups &groups, const GroupKey &key);

inline LaunchTotals &totals_of(LaunchGroups &groups, const GroupKey &key) {
  return group_of(groups, key).second;
}

long long launches_in(const LaunchGroups &groups);

/// "1 launch", "2 launches".
std::string launches_text(long long launches);

/// Nothing for a launch that the profiler did not time, or whose clock readings are unusable.
std::optional<long long> duration_between(long long start_ns, long long end_ns);

} // namespace residency::imports
