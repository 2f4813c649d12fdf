#include "measure/explorer.hpp"

#include "analysis/characterise/fit.hpp"
#include "analysis/characterise/steps.hpp"
#include "hardware/constants.hpp"
#include "measure/saving.hpp"
#include "model/device_fill.hpp"
#include "util/bisect.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

#include <map>
#include <numeric>
#include <random>
#include <set>

namespace residency::measure {
namespace {

constexpr int points_per_pool = 130;
constexpr int check_points = 64;

struct Stopped {};

class Explorer {
public:
  Explorer(Measurer &measurer, Result &result, GoOn go_on)
      : m_measurer(&measurer), m_result(&result), m_go_on(std::move(go_on)),
        m_wave_size(result.device.wave_size),
        m_most_waves(std::min(result.device.advertised.threads_per_block, 1024) / m_wave_size) {}

  void run() {
    explore_slots();
    for (const analysis::PoolKind &pool : analysis::all_pools()) {
      if (pool.role == analysis::Role::lds) {
        explore_lds(pool);
      } else {
        explore_registers(pool, pool.role == analysis::Role::vgprs ? info().vgprs : info().sgprs);
      }
    }
    explore_agprs();
    explore_placement();
    add_checks();
  }

private:
  [[nodiscard]] const device::DeviceInfo &info() const { return m_measurer->info(); }
  [[nodiscard]] analysis::Fit fit_so_far() const { return analysis::fit_dispatch(*m_result); }

  const Point &measure(const Request &request) {
    const auto [known, is_new] = m_measured.try_emplace(request, m_result->points.size());
    if (is_new) {
      if (m_result->points.size() == most_explored_points ||
          (m_go_on && !m_go_on(m_result->points.size(), most_explored_points))) {
        throw Stopped{};
      }
      m_result->points.push_back(m_measurer->measure(request));
    }
    return m_result->points[known->second];
  }

  [[nodiscard]] Request request_for(const analysis::PoolKind &pool, int amount, int waves) const {
    Request request{.kernel = {.block = waves * m_wave_size}, .streams = m_streams};
    request.kernel.*pool.amount = amount;
    if (pool.role == analysis::Role::vgprs && amount > info().vgprs.most) {
      request.kernel.vgprs = info().vgprs.most;
      request.kernel.agprs = amount - info().vgprs.most;
    }
    return request;
  }

  void explore_slots() {
    const Kernel one_wave{.block = m_wave_size};
    const Point &one_block_each = measure({.kernel = one_wave, .streams = max_streams, .grid = 1});
    const int queues = std::max(1, one_block_each.blocks());
    measure({.kernel = {.block = m_wave_size + 1}});
    // A light load, to tell an engine that stalls the queue from the queue's own limit.
    measure({.kernel = {.block = m_wave_size, .vgprs = info().vgprs.most}});
    for (int waves = 1; waves <= m_most_waves; ++waves) {
      measure({.kernel = {.block = waves * m_wave_size}});
      measure({.kernel = {.block = waves * m_wave_size}, .streams = queues});
    }
    m_streams = fit_so_far().chip.architecture.waves_per_engine_per_queue ? queues : 1;
  }

  /// Measures its way to the first place where the outcome changes, if the two ends differ.
  template <class Outcome> static void find_first_step(int low, int high, Outcome outcome_at) {
    const int at_low = outcome_at(low);
    if (outcome_at(high) != at_low) {
      last_that_holds(low, high, [&](int tried) { return outcome_at(tried) == at_low; });
    }
  }

  template <class Outcome> static void find_last_step(int low, int high, Outcome outcome_at) {
    const int at_high = outcome_at(high);
    if (outcome_at(low) != at_high) {
      last_that_holds(low, high, [&](int tried) { return outcome_at(tried) != at_high; });
    }
  }

  void explore_registers(const analysis::PoolKind &pool, const device::RegisterRange &range) {
    std::vector<Request> requests;
    for (int count = range.least; count <= range.most && range.most > 0; ++count) {
      requests.push_back(request_for(pool, count, 1));
    }
    m_measurer->prepare(requests); // For a target that is not built in, this is one compilation.
    std::set<int> distinct;
    for (const Request &request : requests) {
      if (const auto resolved = m_measurer->resolved(request)) {
        distinct.insert(std::min(resolved->kernel.*pool.amount, range.most));
      }
    }
    const std::vector<int> counts{distinct.begin(), distinct.end()};
    if (counts.empty()) {
      return;
    }
    const int waves = std::min(fit_so_far().chip.architecture.simds_per_cu, m_most_waves);
    const auto waves_at = [&](int index) {
      return measure(request_for(pool, counts[index], waves)).waves();
    };
    const int last = static_cast<int>(counts.size()) - 1;
    find_first_step(0, last, waves_at);
    find_last_step(0, last, waves_at);

    settle(pool, [&](const Architecture & /*one*/, const Architecture & /*other*/) {
      return std::span{counts};
    });
  }

  void explore_lds(const analysis::PoolKind &pool) {
    const int advertised = m_result->device.advertised.lds_per_block;
    if (advertised == 0) {
      return;
    }
    // The runtime may overstate the LDS, and a block that cannot fit can hang an AMD queue. So each
    // size tried is one that the blocks of an earlier point have already taken up together.
    const bool is_cautious = info().must_not_launch_misfits;
    int reach = std::min(advertised, is_cautious ? 1024 : advertised);
    const auto waves_at = [&](int bytes) {
      const Point &point = measure(request_for(pool, bytes, 1));
      const long long held =
          point.is_sound() ? 1LL * bytes * divide_up(point.blocks(), m_result->device.cus) : 0;
      reach = static_cast<int>(std::clamp<long long>(held, reach, advertised));
      return point.waves();
    };
    int largest = 0;
    for (int bytes = std::min(512, reach); bytes > largest && waves_at(bytes) > 0;
         bytes = std::min(2 * bytes, reach)) {
      largest = bytes;
    }
    find_last_step(1, std::max(1, largest), waves_at);
    find_last_step(1, std::max(1, largest / 5), waves_at);
    settle(pool, [&](const Architecture &one, const Architecture &other) {
      return lds_steps(one, other, is_cautious ? reach : std::max(largest, 1));
    });

    const analysis::Fit so_far = fit_so_far();
    const analysis::PoolFit fitted = fit_pool(pool, so_far.chip, so_far.samples);
    if (!fitted.is_contradictory && fitted.limits()) {
      int surely_fits = advertised;
      for (const analysis::PoolSetting &each : fitted.settings) {
        surely_fits =
            std::min(surely_fits, round_down(each.least_size, each.granule) - each.reserve);
      }
      reach = std::max(reach, surely_fits);
    }
    // One byte over what it advertises, the runtime refuses without launching.
    const int last = reach == advertised ? advertised + 1 : reach;
    const auto launches = [&](int bytes) { return waves_at(bytes) > 0 ? 1 : 0; };
    if (launches(reach) == 0 || launches(last) == 1) {
      find_first_step(std::max(1, largest), last, launches);
    }
  }

  /// The sizes on each side of every step of either setting.
  static std::vector<int> lds_steps(const Architecture &one, const Architecture &other, int reach) {
    std::vector<int> sizes{reach};
    for (int blocks = 1; blocks <= one.simds_per_cu * one.waves_per_simd; ++blocks) {
      for (const Architecture *setting : {&one, &other}) {
        const int last =
            round_down(setting->lds_per_cu.value_or(0) / blocks, setting->lds_granule) -
            setting->lds_reserve;
        if (last >= 1 && last < reach) {
          sizes.insert(sizes.end(), {last, last + 1});
        }
      }
    }
    return sizes;
  }

  /// Measures until every setting that fits agrees on all that can be measured.
  template <class Amounts> void settle(const analysis::PoolKind &pool, Amounts amounts_to_try) {
    for (int round = 0; round < points_per_pool; ++round) {
      const analysis::Fit fitted = fit_so_far();
      const analysis::PoolFit pool_fit = fit_pool(pool, fitted.chip, fitted.samples);
      const auto request = pool_fit.is_contradictory
                               ? std::nullopt
                               : deciding_request(pool, fitted, pool_fit, amounts_to_try);
      if (!request) {
        return;
      }
      measure(*request);
    }
  }

  template <class Amounts>
  std::optional<Request>
  deciding_request(const analysis::PoolKind &pool, const analysis::Fit &fitted,
                   const analysis::PoolFit &pool_fit, Amounts amounts_to_try) {
    Chip likeliest = fitted.chip;
    Chip rival = likeliest;
    const analysis::PoolSetting &first = pool_fit.settings.front();
    first.apply(pool, first.likeliest_size(pool), likeliest.architecture);
    // Taken in a random order, a rival tends to take many others down with it.
    std::vector<analysis::PoolSetting> rivals =
        pool_fit.limits() ? pool_fit.settings : std::vector{first, pool_fit.settings.back()};
    std::ranges::shuffle(rivals, m_random);
    for (const analysis::PoolSetting &setting : rivals) {
      const int most = std::min(setting.most_size, 4 * std::max(1, setting.least_size));
      for (const int size : {std::midpoint(setting.least_size, most), setting.least_size, most}) {
        setting.apply(pool, std::max(1, size), rival.architecture);
        for (const int amount : amounts_to_try(likeliest.architecture, rival.architecture)) {
          if (const auto request = request_that_differs(pool, amount, fitted, likeliest, rival)) {
            return request;
          }
        }
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Request> request_that_differs(const analysis::PoolKind &pool,
                                                            int amount, const analysis::Fit &fitted,
                                                            const Chip &one,
                                                            const Chip &other) const {
    const auto holders = [&](const Architecture &architecture) {
      const int slots =
          architecture.waves_per_simd * (pool.is_per_simd ? 1 : architecture.simds_per_cu);
      const int each = allocate(architecture, request_for(pool, amount, 1).kernel).*pool.allocated;
      const std::optional<int> size = value_of(architecture, pool.size);
      return size ? std::min(slots, *size / each) : slots;
    };
    if (holders(one.architecture) == holders(other.architecture)) {
      return std::nullopt;
    }
    for (int waves = 1; waves <= m_most_waves; ++waves) {
      const Request request = request_for(pool, amount, waves);
      const auto blocks_on = [&](const Chip &chip) {
        return on_device(chip, occupancy_of(chip.architecture, request.kernel), {}, m_streams)
            .blocks;
      };
      if (fitted.samples.may_fit_with(waves) && blocks_on(one) != blocks_on(other) &&
          !m_measured.contains(request)) {
        return request;
      }
    }
    return std::nullopt;
  }

  void measure_all(const std::vector<Request> &requests) {
    m_measurer->prepare(requests);
    for (const Request &request : requests) {
      measure(request);
    }
  }

  void explore_agprs() {
    std::vector<Request> requests;
    for (const auto &[vgprs, agprs] : {std::pair{0, 64},
                                       {0, 128},
                                       {0, 256},
                                       {64, 64},
                                       {128, 128},
                                       {256, 64},
                                       {256, 128},
                                       {256, 256}}) {
      if (agprs <= info().agprs.most && vgprs <= info().vgprs.most) {
        requests.push_back({.kernel = {.block = m_wave_size, .vgprs = vgprs, .agprs = agprs},
                            .streams = m_streams});
      }
    }
    measure_all(requests);
    // In a unified file, AGPRs reach steps that VGPRs alone cannot.
    if (fit_so_far().chip.architecture.agpr_file == AgprFile::unified) {
      const int step = info().agprs.and_next ? 1 : info().agprs.step;
      std::vector<int> totals;
      for (int agprs = step; agprs <= info().agprs.most; agprs += step) {
        totals.push_back(info().vgprs.most + agprs);
      }
      settle(analysis::vgpr_pool(),
             [&](const Architecture & /*one*/, const Architecture & /*other*/) {
               return std::span{totals};
             });
    }
  }

  /// The plain points have shown uneven blocks with every slot free. These show them with few.
  void explore_placement() {
    for (const int waves : {3, 5, 6, 7}) {
      for (const int vgprs : {64, 128}) {
        if (waves <= m_most_waves && vgprs <= info().vgprs.most) {
          measure({.kernel = {.block = waves * m_wave_size, .vgprs = vgprs}, .streams = m_streams});
        }
      }
    }
  }

  /// Several pressures at once, at sizes that the search did not choose.
  void add_checks() {
    int most_lds = 0;
    for (const Point &point : m_result->points) {
      most_lds = std::max(most_lds, point.is_sound() ? point.request.kernel.lds_bytes : 0);
    }
    const auto up_to = [&](int most) {
      return most <= 0 ? 0 : 1 + static_cast<int>(m_random() % most);
    };
    std::vector<Request> requests(check_points);
    for (int index = 0; index < check_points; ++index) {
      Request &request = requests[index];
      Kernel &kernel = request.kernel;
      request.streams = up_to(m_streams);
      kernel.block = up_to(m_most_waves * m_wave_size / up_to(4));
      kernel.lds_bytes = up_to(most_lds / up_to(16));
      // One kind of register at a time, since those probes are built in.
      const bool sgprs_turn = index % 4 == 3 && info().sgprs.most > 0;
      const device::RegisterRange &range = sgprs_turn ? info().sgprs : info().vgprs;
      (sgprs_turn ? kernel.sgprs : kernel.vgprs) =
          range.least + up_to((range.most - range.least) / up_to(3));
      if (info().has_modes && index % 3 == 0) {
        kernel.mode = {index % 2 == 0 ? 64 : 0, index % 4 != 0};
      }
    }
    measure_all(requests);
  }

  Measurer *m_measurer;
  Result *m_result;
  GoOn m_go_on;
  int m_wave_size;
  int m_most_waves;
  int m_streams = 1; ///< Enough to fill the device.
  std::map<Request, std::size_t> m_measured;
  std::minstd_rand m_random; // NOLINT(bugprone-random-generator-seed): runs should repeat.
};

} // namespace

Run explore(Measurer &measurer, const GoOn &go_on) {
  Result empty = begin_result(measurer, {}, std::string{exploration_suite});
  return run_to_the_end(measurer, std::move(empty), [&](Result &result) {
    try {
      Explorer{measurer, result, go_on}.run();
      return true;
    } catch (const Stopped &) {
      return result.points.size() == most_explored_points;
    } catch (const InputError &error) {
      throw DeviceError(text("{}. The GPU may be busy; run `residency selftest`", error.what()));
    }
  });
}

} // namespace residency::measure
