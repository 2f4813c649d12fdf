#pragma once

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace residency::inline util {

/// Calls `work` with each index, on the cores that this process may use. An exception is passed on.
template <class Work> void for_each_index(std::size_t count, Work work) {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof(cores), &cores);
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      work(index);
    }
  };
  constexpr std::size_t most_workers = 8; // Past this, page faults and memory are the limit.
  const std::size_t workers =
      std::min({count, static_cast<std::size_t>(CPU_COUNT(&cores)), most_workers});
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < workers) {
    helpers.push_back(std::async(std::launch::async, drain));
  }
  drain();
  std::ranges::for_each(helpers, &std::future<void>::get);
}

} // namespace residency::inline util
