#pragma once

#include <chrono>
#include <cstddef>

namespace residency {

/// For the length of a sweep: draws a bar if standard error is a terminal, and turns the first
/// SIGINT, SIGTERM or SIGHUP into a request to stop.
class Progress {
public:
  Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  /// Returns whether to go on.
  bool update(std::size_t done, std::size_t total);
  void clear();

private:
  std::chrono::steady_clock::time_point m_drawn_at;
  bool m_is_terminal;
  bool m_has_drawn = false;
};

} // namespace residency
