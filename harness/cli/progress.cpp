#include "cli/progress.hpp"

#include "util/files.hpp"
#include "util/text.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

namespace residency::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};

std::atomic<int> stop_requests;

extern "C" void request_stop(int signal) {
  // One key press can arrive twice, from the terminal and through a parent. A third is insistence.
  if (++stop_requests >= 3) {
    _exit(128 + signal);
  }
}

void handle_signals(void (*handler)(int)) {
  for (const int signal : stop_signals) {
    // nohup's choice stands.
    if (std::signal(signal, handler) == SIG_IGN && signal == SIGHUP) {
      static_cast<void>(std::signal(signal, SIG_IGN));
    }
  }
}

} // namespace

ProgressBar::ProgressBar(std::string_view unit)
    : m_unit(unit), m_is_terminal(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (m_has_drawn) {
    print_aside("\r\033[K");
  }
}

void ProgressBar::update(std::size_t done, std::size_t total) {
  const auto now = std::chrono::steady_clock::now();
  if (m_is_terminal && total > 0 && now - m_drawn_at > std::chrono::milliseconds{100}) {
    constexpr std::size_t width = 30;
    print_aside(text("\r[{:<{}}] {} of {} {}", std::string(done * width / total, '#'), width, done,
                     total, m_unit));
    m_drawn_at = now;
    m_has_drawn = true;
  }
}

Progress::Progress() { handle_signals(request_stop); }

bool Progress::update(std::size_t done, std::size_t total) {
  m_bar.update(done, total);
  return stop_requests == 0;
}

} // namespace residency::cli
