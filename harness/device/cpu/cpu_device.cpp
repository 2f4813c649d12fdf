#include "device/back_ends.hpp"
#include "device/census_host.hpp"
#include "device/cpu/cpu_workers.hpp"
#include "device/environment.hpp"
#include "device/host_wave.hpp"
#include "kernels/census.hpp"
#include "kernels/counter.hpp"
#include "util/error.hpp"
#include "util/shared_library.hpp"
#include "util/text.hpp"

#include <chrono>
#include <functional>
#include <thread>

namespace residency::device {
namespace {

struct WorkerApi {
  SharedLibrary library{{RESIDENCY_CPU_MODULE}};
  RESIDENCY_ENTRY(worker_count, residency_worker_count);
  RESIDENCY_ENTRY(version, residency_worker_library);
  RESIDENCY_ENTRY(run_tasks, residency_run_tasks);
};

template <class Duration> void spin_for(Duration duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < end) {
  }
}

struct CpuWave : HostWave {
  // A real sleep, so that the other workers get a core on a busy machine.
  static void sleep_between_polls() { std::this_thread::sleep_for(std::chrono::microseconds{1}); }
  static void sleep_long() { spin_for(std::chrono::microseconds{4}); }
};

/// HIP-CPU's execution model: a block is a task that runs to its end on one worker, as one wave.
class CpuDevice final : public Device {
public:
  CpuDevice() {
    constexpr int threads_per_block = 1024;
    m_info = {.identity = {.id = "cpu",
                           .name = "CPU workers",
                           .target = "cpu",
                           .cus = m_api.worker_count.call(),
                           .wave_size = threads_per_block,
                           .advertised = {threads_per_block, 1}},
              .software = own_software(Vendor::other),
              .layout = roomy_layout()};
    m_info.software.runtime = text("oneTBB {}", m_api.version.call());
    m_info.software.compiler = RESIDENCY_HOST_COMPILER;
  }

  [[nodiscard]] const DeviceInfo &info() const override { return m_info; }

  Request resolve(const Request &request) override {
    if (request.kernel.lds_bytes > 0) {
      throw PointRefused(Status::unavailable, "this device has no LDS");
    }
    if (request.kernel.block > m_info.identity.wave_size) {
      throw PointRefused(Refuser::runtime, "a block has at most 1024 threads");
    }
    return within_ranges(m_info, request);
  }

  int census(const Launch &launch, int quiet_polls) override {
    m_census.arm();
    if (launch.request.beside) {
      run_two(launch, quiet_polls);
    } else {
      run(launch, [&](const CpuWave &wave, int stream) {
        run_census(wave, m_census.arguments(stream, quiet_polls));
      });
    }
    return m_census.finish();
  }

  Census last_census(bool /*wants_every_detail*/) override {
    const std::size_t waves = m_census.records();
    return {{m_arena->records.waves, waves}, {m_arena->details, waves}};
  }

  CounterTotals counter(const Launch &launch, int sleeps) override {
    CounterTotals totals{};
    run(launch, [&](const CpuWave &wave, int /*stream*/) {
      run_counter(wave, {&totals, static_cast<Word>(sleeps)});
    });
    return totals;
  }

  void launch_empty(int streams) override {
    run({{.streams = streams}, 1}, [](const CpuWave & /*wave*/, int /*stream*/) {});
  }

private:
  using Block = std::function<void(const CpuWave &, int stream)>;

  /// oneTBB starts tasks in any order, so each takes the next block as it starts.
  void run_two(const Launch &launch, int quiet_polls) {
    std::atomic<int> started = 0;
    run({{}, launch.first_grid + launch.grid}, [&](CpuWave wave, int /*stream*/) {
      const int index = started++;
      if (index < launch.first_grid) {
        wave.block_index = index;
        run_census(wave, m_census.first_arguments(launch, m_info.identity, quiet_polls));
        return;
      }
      while (!m_census.is_seated() && !m_census.is_closed()) {
        CpuWave::sleep_between_polls();
      }
      wave.block_index = index - launch.first_grid;
      run_census(wave, m_census.arguments(1, quiet_polls));
    });
  }

  void run(const Launch &launch, const Block &block) {
    m_block = &block;
    m_streams = launch.request.streams;
    // These three accesses repeat oneTBB's own ordering where ThreadSanitizer can see it.
    m_tasks_done.store(0);
    m_api.run_tasks.call(static_cast<long>(launch.grid) * m_streams, run_task, this);
    static_cast<void>(m_tasks_done.load());
  }

  static void run_task(void *context, long task, int worker) {
    auto &self = *static_cast<CpuDevice *>(context);
    static_cast<void>(self.m_tasks_done.load());
    const CpuWave wave{{.block_index = static_cast<Word>(task / self.m_streams),
                        .place = encode(self.m_info.layout, {.cu = worker})}};
    (*self.m_block)(wave, static_cast<int>(task % self.m_streams));
    ++self.m_tasks_done;
  }

  WorkerApi m_api;
  DeviceInfo m_info;
  std::unique_ptr<Arena> m_arena = std::make_unique<Arena>();
  Mailbox m_mailbox{};
  CensusHost m_census{m_arena.get(), &m_mailbox, &m_mailbox};
  const Block *m_block = nullptr;
  int m_streams = 1;
  std::atomic<long> m_tasks_done;
};

} // namespace

std::unique_ptr<Device> open_cpu_device() {
  try {
    return std::make_unique<CpuDevice>();
  } catch (const DeviceError &error) {
    throw DeviceError(text("the cpu device needs oneTBB, and {} in ../lib/residency from the "
                           "executable ({})",
                           RESIDENCY_CPU_MODULE, error.what()));
  }
}

} // namespace residency::device
