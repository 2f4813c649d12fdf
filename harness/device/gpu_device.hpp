#pragma once

#include "device/back_ends.hpp"
#include "device/census_host.hpp"
#include "device/gpu_runtime.hpp"
#include "device/probe_store.hpp"

#include <cstddef>
#include <map>
#include <utility>

namespace residency::device {

/// A GPU behind HIP's module API or CUDA's driver API, which match call for call. `Api` is a table
/// of entry points, with a few functions for what differs.
template <class Api> class GpuDevice final : public Device {
public:
  GpuDevice(const Api &api, int ordinal, DeviceInfo info, std::unique_ptr<ProbeStore> probes,
            const DeviceOptions &options)
      : m_probes(std::move(probes)), m_runtime(api, ordinal, options, info.most_streams),
        m_info(std::move(info)), m_arena(m_runtime.allocate_on_device(sizeof(Arena))),
        m_host(static_cast<HostMemory *>(m_runtime.allocate_on_host(sizeof(HostMemory)))),
        m_census(reinterpret_cast<Arena *>(m_arena), // NOLINT(performance-no-int-to-ptr)
                 static_cast<Mailbox *>(m_runtime.as_device_sees(m_host)), &m_host->mailbox) {
    m_host->mailbox = {};
    try {
      const Request plainest = within_ranges(m_info, {});
      m_empty = m_runtime.function(*m_probes->find(plainest).image, "residency_empty");
    } catch (const PointRefused &refusal) {
      throw DeviceError(text("there is no probe for {}: {}. Rebuild with a clang that knows it",
                             m_info.identity.target, refusal.what()));
    }
    m_info.software.compiler = m_probes->compilers();
    need_streams(1);
    m_runtime.zero(m_arena, offsetof(Arena, records));
  }

  [[nodiscard]] const DeviceInfo &info() const override { return m_info; }

  void prepare(std::span<const Request> requests) override {
    std::map<Rung, Request> distinct;
    for (const Request &request : requests) {
      distinct.emplace(rung_of(request), request);
      if (request.beside) {
        distinct.emplace(rung_of(request.second()), request.second());
      }
    }
    std::vector<Request> possible;
    for (const auto &[key, request] : distinct) {
      unless_refused([&, &wanted = request] { possible.push_back(within_ranges(m_info, wanted)); });
    }
    m_probes->prepare(possible);
    for (const Request &request : possible) {
      unless_refused([&] { loaded(request); });
    }
  }

  Request resolve(const Request &request) override {
    Request resolved = within_ranges(m_info, request);
    const Kernel &built = loaded(resolved).built;
    for (const Axis &axis : all_axes) {
      if (axis.is_compiled_in) {
        resolved.kernel.*axis.amount = built.*axis.amount;
      }
    }
    return resolved;
  }

  std::optional<int> runtime_blocks_per_cu(const Request &request) override {
    return m_runtime.occupancy(configured(request).function, request.kernel);
  }

  int census(const Launch &launch, int quiet_polls) override {
    if (launch.request.beside) {
      return census_of_two(launch, quiet_polls);
    }
    // One stream has no other to wait for, so it works even where launches block.
    m_census.arm(launch.request.streams == 1);
    launch_on_each_stream(launch,
                          [&](int stream) { return m_census.arguments(stream, quiet_polls); });
    m_census.arm();
    m_runtime.wait(launch.request.streams);
    return m_census.finish();
  }

  Census last_census(bool wants_every_detail) override {
    const std::size_t waves = m_census.records();
    Records &records = m_host->records;
    m_runtime.copy_to_host(&records, m_arena + offsetof(Arena, records),
                           offsetof(Records, waves) + (waves * sizeof(WaveRecord)));
    if (!wants_every_detail) {
      return {{records.waves, waves}, {&records.closer_detail, 1}};
    }
    m_runtime.copy_to_host(m_host->details.data(), m_arena + offsetof(Arena, details),
                           waves * sizeof(WaveDetail));
    return {{records.waves, waves}, {m_host->details.data(), waves}};
  }

  CounterTotals counter(const Launch &launch, int sleeps) override {
    const std::uintptr_t totals = m_arena + offsetof(Arena, counter);
    m_runtime.zero(totals, sizeof(CounterTotals));
    launch_on_each_stream(launch, [&](int /*stream*/) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      return CounterArguments{reinterpret_cast<CounterTotals *>(totals), static_cast<Word>(sleeps)};
    });
    // At worst each CU runs one block at a time, and a sleep takes 16 microseconds.
    const double rounds = 1.0 * launch.grid * launch.request.streams / m_info.identity.cus;
    m_runtime.wait(launch.request.streams, (rounds + 1) * sleeps * 16e-6);
    m_runtime.copy_to_host(&m_host->totals, totals, sizeof(CounterTotals));
    return m_host->totals;
  }

  void launch_empty(int streams) override {
    need_streams(streams);
    for (int stream = 0; stream < streams; ++stream) {
      m_runtime.launch(m_empty, stream, 1, {.block = 1}, nullptr);
    }
    m_runtime.wait(streams);
  }

private:
  struct HostMemory {
    Mailbox mailbox;
    CounterTotals totals;
    alignas(256) Records records;
    std::array<WaveDetail, max_records> details;
  };
  struct Loaded {
    typename Api::Function function;
    Kernel built;
    int max_block;
  };

  static Rung rung_of(const Request &request) {
    return {request.probe, compiled_part_of(request.kernel)};
  }

  /// A refusal comes up again when its point is measured, and is recorded then.
  template <class Step> static void unless_refused(Step step) {
    try {
      step();
    } catch (const PointRefused &) { // NOLINT(bugprone-empty-catch)
    }
  }

  const Loaded &loaded(const Request &request) {
    if (const auto found = m_loaded.find(rung_of(request)); found != m_loaded.end()) {
      return found->second;
    }
    const ProbeBinary binary = m_probes->find(request);
    Loaded probe{m_runtime.function(*binary.image, binary.symbol.c_str()), binary.built,
                 binary.max_block};
    m_runtime.api().set_up(probe.function, m_info, probe.built, probe.max_block);
    m_info.software.compiler = m_probes->compilers();
    // A resolved request must find this same probe.
    m_loaded.emplace(rung_of({request.probe, probe.built}), probe);
    return m_loaded.emplace(rung_of(request), probe).first->second;
  }

  /// A function keeps its settings, so a point with none must undo the last point's.
  const Loaded &configured(const Request &request) {
    const Loaded &probe = loaded(request);
    Kernel &last = m_last_kernels[probe.function];
    m_runtime.api().configure(probe.function, last, request.kernel);
    last = request.kernel;
    return probe;
  }

  /// A runtime gives a stream its queue on first use, which takes milliseconds.
  void need_streams(int streams) {
    while (m_runtime.streams() < std::min(streams, m_info.most_streams)) {
      m_runtime.add_stream();
      m_runtime.launch(m_empty, m_runtime.streams() - 1, 1, {.block = 1}, nullptr);
      m_runtime.wait(m_runtime.streams());
    }
  }

  int census_of_two(const Launch &launch, int quiet_polls) {
    const Request &first = launch.request;
    const Request second = first.second();
    require_accepted(first);
    require_accepted(second);
    need_streams(2);
    m_census.arm(false);
    CensusArguments arguments = m_census.first_arguments(launch, m_info.identity, quiet_polls);
    m_runtime.launch(configured(first).function, 0, launch.first_grid, first.kernel, &arguments);
    const auto function = configured(second).function;
    m_runtime.wait_until([&] { return m_census.is_seated(); });
    if (m_census.is_seated()) {
      arguments = m_census.arguments(1, quiet_polls);
      m_runtime.launch(function, 1, launch.grid, second.kernel, &arguments);
    }
    m_census.arm();
    m_runtime.wait(2);
    return m_census.finish();
  }

  void require_accepted(const Request &request) {
    const Kernel &kernel = request.kernel;
    const Loaded &probe = loaded(request);
    const Advertised &advertised = m_info.identity.advertised;
    if (const int most = std::min(probe.max_block, advertised.threads_per_block);
        kernel.block > most) {
      const std::string reason =
          text("the runtime allows this kernel at most {} threads per block", most);
      // On AMD the block has been seen to fit by now, so the limit is the probe's and not the
      // device's.
      throw m_info.must_not_launch_misfits ? PointRefused(Status::unavailable, reason)
                                           : PointRefused(Refuser::runtime, reason);
    }

    if (kernel.lds_bytes > advertised.lds_per_block) {
      throw PointRefused(Refuser::runtime,
                         text("the runtime allows a block at most {} bytes of {}",
                              advertised.lds_per_block, vocabulary_of(m_info.identity.vendor).lds));
    }
  }

  template <class Arguments> void launch_on_each_stream(const Launch &launch, Arguments arguments) {
    require_accepted(launch.request);
    const Loaded &probe = configured(launch.request);
    need_streams(launch.request.streams);
    for (int stream = 0; stream < launch.request.streams; ++stream) {
      auto value = arguments(stream);
      m_runtime.launch(probe.function, stream, launch.grid, launch.request.kernel, &value);
    }
  }

  std::unique_ptr<ProbeStore>
      m_probes; ///< Outlives the runtime's modules, which may point into it.
  GpuRuntime<Api> m_runtime;
  DeviceInfo m_info;
  std::uintptr_t m_arena;
  HostMemory *m_host;
  CensusHost m_census;
  typename Api::Function m_empty{};
  std::map<Rung, Loaded> m_loaded;
  std::map<typename Api::Function, Kernel> m_last_kernels;
};

} // namespace residency::device
