#include "import/profile/profile.hpp"

#include "util/error.hpp"
#include "util/parallel.hpp"
#include "util/text.hpp"

#include <filesystem>
#include <map>
#include <mutex>
#include <span>

namespace residency::imports {
namespace {

/// rocprofv3 halves gfx950's VGPRs up to ROCm 7.2, as the first rocprof v1 did gfx90a's. Such a
/// profiler finds no AGPRs. A sound one has VGPRs and AGPRs that add up to a multiple of 8.
Halving halving_in(const Recording &recording, long long gpu, const Architecture &architecture) {
  const bool is_at_risk = architecture.agpr_file == AgprFile::unified &&
                          (architecture.target == "gfx950" || recording.has_one_vgpr_count);
  Halving halving = is_at_risk ? Halving::possible : Halving::none;
  for (const auto &[key, totals] : recording.groups) {
    if (halving == Halving::none || (key.gpu == gpu && key.shape.accumulators.value_or(0) > 0)) {
      return Halving::none;
    }
    if (key.gpu == gpu && key.shape.vgprs.value_or(0) % architecture.vgpr_granule != 0) {
      halving = Halving::certain;
    }
  }
  return halving;
}

class ProfileBuilder {
public:
  explicit ProfileBuilder(std::optional<Chip> target) : m_target(std::move(target)) {}

  void add(RunRecording &run) {
    std::ranges::move(run.warnings, std::back_inserter(m_profile.warnings));
    for (auto &[path, recording] : run.processes) {
      add_process(recording, path);
    }
  }

  Profile finish() {
    if (!m_profile.groups.empty()) {
      return std::move(m_profile);
    }
    std::vector<std::string> reasons;
    reasons.reserve(m_profile.warnings.size());
    for (const auto &[path, predicate] : m_profile.warnings) {
      reasons.push_back(text("{} {}", printable(path), predicate));
    }
    constexpr std::size_t most_reasons = 10;
    reasons.resize(std::min(reasons.size(), most_reasons));
    throw InputError(reasons.empty()
                         ? "found no kernel launches. Record some with `rocprofv3 --kernel-trace`, "
                           "or with PyTorch's profiler and its CUDA activity"
                         : joined(reasons, "\n"));
  }

private:
  struct Gpu {
    std::size_t source;
    Halving halving;
  };

  void add_process(Recording &recording, const std::string &path) {
    ++m_processes;
    std::map<long long, std::optional<Gpu>> gpus;
    for (const auto &[key, totals] : recording.groups) {
      gpus.try_emplace(key.gpu);
    }
    for (auto &[id, gpu] : gpus) {
      gpu = identify(id, recording, path);
    }
    std::vector<std::optional<int>> numbers(recording.names.size());
    recording.groups.drain([&](const GroupKey &key, const LaunchTotals &totals) {
      const std::optional<Gpu> &gpu = gpus.at(key.gpu);
      if (!gpu) {
        return;
      }
      std::optional<int> &number = numbers[key.kernel];
      if (!number) {
        number = m_profile.names.number_of(recording.names[key.kernel].name,
                                           recording.names[key.kernel].symbol);
      }
      add_group(*number, key.shape, totals, *gpu);
    });
  }

  std::size_t place_of(const Chip &chip) {
    std::vector<Chip> &chips = m_profile.chips;
    const auto found =
        std::ranges::find_if(chips, [&](const Chip &each) { return is_same_kind(each, chip); });
    const std::size_t place = found - chips.begin();
    if (found == chips.end()) {
      chips.push_back(chip);
    }
    return place;
  }

  std::optional<Gpu> identify(long long id, const Recording &recording, const std::string &path) {
    const GpuChoice choice = choose_chip(id, recording.gpus, m_target, printable(path));
    std::vector<FileWarning> &warnings = m_profile.warnings;
    const FileWarning warning{path, choice.warning};
    if (!choice.warning.empty() && (warnings.empty() || warnings.back() != warning)) {
      warnings.push_back(warning);
    }
    if (!choice.chip) {
      return std::nullopt;
    }
    m_profile.sources.push_back({.process = m_processes,
                                 .rank = recording.rank,
                                 .gpu = id,
                                 .chip = place_of(*choice.chip),
                                 .format = recording.format});
    return Gpu{m_profile.sources.size() - 1, halving_in(recording, id, choice.chip->architecture)};
  }

  void add_group(int kernel, LaunchShape shape, const LaunchTotals &totals, const Gpu &gpu) {
    Profile::Source &source = m_profile.sources[gpu.source];
    source.totals.add(totals);
    shape.halving = shape.vgprs ? gpu.halving : Halving::none;
    const GroupKey key{kernel, static_cast<long long>(source.chip), shape};
    m_profile.groups[key].add(totals);
  }

  std::optional<Chip> m_target;
  Profile m_profile;
  int m_processes = 0;
};

std::uint64_t stored_bytes_of(std::span<const Run> runs) {
  std::uint64_t bytes = 0;
  for (const Run &run : runs) {
    for (const ProfileFile &file : run) {
      std::error_code has_no_size;
      const std::uint64_t size = std::filesystem::file_size(file.path, has_no_size);
      bytes += has_no_size ? 0 : size;
    }
  }
  return bytes;
}

} // namespace

Profile read_profile(const std::vector<Run> &runs, const std::optional<Chip> &target,
                     const OnReadProgress &on_progress) {
  const std::uint64_t total_bytes = stored_bytes_of(runs);
  std::uint64_t read_bytes = 0;
  std::mutex progress_lock;
  const auto advance = [&](std::uint64_t bytes) {
    const std::scoped_lock hold{progress_lock};
    read_bytes = std::min(read_bytes + bytes, total_bytes);
    on_progress(read_bytes, total_bytes);
  };

  // A few runs are read at once, and added in their order, so that the result is always the same.
  ProfileBuilder builder{target};
  for (std::span<const Run> rest = runs; !rest.empty();) {
    std::vector<RunRecording> batch(std::min<std::size_t>(rest.size(), 8));
    for_each_index(batch.size(),
                   [&](std::size_t index) { batch[index] = read_run(rest[index], advance); });
    for (RunRecording &run : batch) {
      builder.add(run);
    }
    rest = rest.subspan(batch.size());
  }
  return builder.finish();
}

} // namespace residency::imports
