#pragma once

#include <chrono>
#include <cstddef>

namespace residency::cli {

/// Draws a bar for the length of a run, if standard error is a terminal. From its start, the first
/// SIGINT, SIGTERM or SIGHUP is only a request to stop, so that the run is still saved.
class Progress {
public:
  Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  /// Returns whether to go on.
  bool update(std::size_t done, std::size_t total);

private:
  std::chrono::steady_clock::time_point m_drawn_at;
  bool m_is_terminal;
  bool m_has_drawn = false;
};

} // namespace residency::cli
