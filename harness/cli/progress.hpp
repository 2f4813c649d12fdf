#pragma once

#include <chrono>
#include <cstddef>
#include <string_view>

namespace residency::cli {

/// Is drawn for as long as it lives, if standard error is a terminal.
class ProgressBar {
public:
  explicit ProgressBar(std::string_view unit);
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar();

  void update(std::size_t done, std::size_t total);

private:
  std::string_view m_unit;
  std::chrono::steady_clock::time_point m_drawn_at;
  bool m_is_terminal;
  bool m_has_drawn = false;
};

/// A bar for the length of a run. From its start, the first SIGINT, SIGTERM or SIGHUP is only a
/// request to stop, so that the run is still saved.
class Progress {
public:
  Progress();

  /// Returns whether to go on.
  bool update(std::size_t done, std::size_t total);

private:
  ProgressBar m_bar{"points"};
};

} // namespace residency::cli
