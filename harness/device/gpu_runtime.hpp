#pragma once

#include "device/back_ends.hpp"
#include "util/error.hpp"
#include "util/files.hpp"
#include "util/shared_library.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <functional>
#include <map>
#include <thread>

namespace residency::device {

template <class Api>
[[noreturn]] void throw_call_error(const Api &api, const char *call, typename Api::Status status) {
  throw DeviceError(text("{} failed with {} ({}). Check that the GPU is healthy and idle ({}), and "
                         "run `residency selftest`",
                         call, api.name_of_status(status), static_cast<int>(status), Api::monitor));
}

/// Calls an entry point, and throws DeviceError unless it succeeds.
template <class Api, class Prototype, class... Args>
void check(const Api &api, const EntryPoint<Prototype> &entry, Args... arguments) {
  if (const auto status = entry.call(arguments...); status != Api::success) {
    throw_call_error(api, entry.name, status);
  }
}

/// Owns the memory, modules and streams of one GPU. Every call's status is checked.
template <class Api> class GpuRuntime {
public:
  using Function = typename Api::Function;

  /// Streams numbered past `most_streams` take turns on the first ones, as on a shared queue.
  GpuRuntime(const Api &api, int ordinal, DeviceOptions options, int most_streams)
      : m_api(&api), m_options(std::move(options)), m_most_streams(most_streams) {
    api.select(ordinal);
  }
  GpuRuntime(const GpuRuntime &) = delete;
  GpuRuntime &operator=(const GpuRuntime &) = delete;

  ~GpuRuntime() {
    // Freeing waits for the GPU, which may never finish once something has gone wrong.
    if (m_work_is_queued) {
      return;
    }
    try {
      std::for_each(m_releases.rbegin(), m_releases.rend(), [](const auto &release) { release(); });
    } catch (const DeviceError &error) {
      print_aside(text("While closing the device: {}\n", error.what()));
    }
  }

  [[nodiscard]] const Api &api() const { return *m_api; }
  [[nodiscard]] int streams() const { return static_cast<int>(m_streams.size()); }

  std::uintptr_t allocate_on_device(std::size_t bytes) {
    Pointer pointer{};
    check(api(), api().allocate, &pointer, bytes);
    release_later(api().free, pointer);
    return std::bit_cast<std::uintptr_t>(pointer);
  }

  /// Pinned, and coherent with the device while a kernel runs.
  void *allocate_on_host(std::size_t bytes) {
    void *pointer = nullptr;
    check(api(), api().allocate_host, &pointer, bytes, Api::coherent_host_flags);
    release_later(api().free_host, pointer);
    return pointer;
  }

  void *as_device_sees(void *host_memory) const {
    Pointer pointer{};
    check(api(), api().host_device_pointer, &pointer, host_memory, 0U);
    // NOLINTNEXTLINE(performance-no-int-to-ptr, readability-redundant-casting)
    return reinterpret_cast<void *>(pointer);
  }

  void add_stream() {
    m_streams.push_back(api().make_stream(m_options.cu_mask));
    release_later(api().destroy_stream, m_streams.back());
  }

  Function function(const std::string &image, const char *symbol) {
    typename Api::Module &module = m_modules[&image];
    if (module == nullptr) {
      check(api(), api().load_module, &module, image.data());
      release_later(api().unload_module, module);
    }
    Function function{};
    check(api(), api().module_function, &function, module, symbol);
    return function;
  }

  /// Nothing if the call fails, as HIP's does whenever its own arithmetic gives no waves. A device
  /// that is really lost fails the launch that follows.
  std::optional<int> occupancy(Function function, const Kernel &kernel) const {
    int blocks = 0;
    const auto status = api().occupancy.call(&blocks, function, kernel.block, kernel.lds_bytes);
    const bool is_answer = status == Api::success && blocks >= 0 && blocks <= max_block_threads;
    return is_answer ? std::optional{blocks} : std::nullopt;
  }

  void launch(Function function, int stream, int grid, const Kernel &kernel, void *arguments) {
    const auto status = api().launch.call(function, grid, 1, 1, kernel.block, 1, 1,
                                          kernel.lds_bytes, m_streams[stream % m_most_streams],
                                          arguments != nullptr ? &arguments : nullptr, nullptr);
    if (status == Api::out_of_resources && !m_work_is_queued && arguments != nullptr) {
      throw PointRefused(Refuser::runtime,
                         text("the runtime refused the launch: {}", api().name_of_status(status)));
    }
    if (status != Api::success) {
      throw_call_error(api(), api().launch.name, status);
    }
    m_work_is_queued = true;
  }

  // These use stream 0. The null stream would take one of the few hardware queues.
  void zero(std::uintptr_t address, std::size_t bytes) {
    check(api(), api().set_bytes, std::bit_cast<Pointer>(address), 0, bytes, m_streams[0]);
    wait(1);
  }
  void copy_to_host(void *destination, std::uintptr_t source, std::size_t bytes) {
    check(api(), api().copy_to_host, destination, std::bit_cast<Pointer>(source), bytes,
          m_streams[0]);
    wait(1);
  }

  /// Waits for the first `streams` streams.
  void wait(int streams, double expected_s = 0) {
    m_work_is_queued = true;
    const auto start = Clock::now();
    for (int stream = 0; stream < std::min(streams, m_most_streams); ++stream) {
      wait_for(stream, start, expected_s, [] { return false; });
    }
    m_work_is_queued = false;
  }

  /// Waits until stream 0 has finished, or has brought this about.
  template <class Condition> void wait_until(Condition has_happened) {
    wait_for(0, Clock::now(), 0, has_happened);
  }

private:
  using Pointer = typename Api::Pointer;

  using Clock = std::chrono::steady_clock;

  /// It polls, because a synchronise call has no time limit.
  template <class Condition>
  void wait_for(int stream, Clock::time_point start, double expected_s, Condition may_stop) {
    while (!may_stop()) {
      const auto status = api().query_stream.call(m_streams[stream]);
      if (status == Api::success) {
        return;
      }
      if (status != Api::not_ready) {
        throw_call_error(api(), api().query_stream.name, status);
      }
      pause(std::chrono::duration<double>(Clock::now() - start).count(),
            m_options.timeout_s + expected_s);
    }
  }

  static void pause(double waited_s, double limit_s) {
    if (waited_s > limit_s) {
      throw DeviceError(text("a stream has not finished after {:.0f} s: the GPU is hung, or busy "
                             "with other work. Check it ({}), or raise --timeout",
                             limit_s, Api::monitor));
    }
    constexpr double worth_sleeping_s = 0.01;
    if (waited_s > worth_sleeping_s) {
      std::this_thread::sleep_for(std::chrono::microseconds{50});
    }
  }

  template <class Entry, class Handle> void release_later(const Entry &entry, Handle handle) {
    m_releases.emplace_back([this, entry, handle] { check(api(), entry, handle); });
  }

  const Api *m_api;
  DeviceOptions m_options;
  int m_most_streams;
  std::vector<typename Api::Stream> m_streams;
  std::map<const std::string *, typename Api::Module> m_modules;
  std::vector<std::function<void()>> m_releases;
  bool m_work_is_queued = false;
};

} // namespace residency::device
