// Times the census against the counter and against an empty launch, all in one run.

#include "cli/shared_options.hpp"
#include "measure/measurer.hpp"
#include "measure/suites.hpp"
#include "report/text/table.hpp"
#include "util/files.hpp"
#include "util/json_output.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <chrono>

namespace residency {
namespace {

using Clock = std::chrono::steady_clock;

template <class Work> double median_seconds(int runs, Work work) {
  std::vector<double> times(runs);
  for (double &time : times) {
    const auto start = Clock::now();
    work();
    time = std::chrono::duration<double>(Clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

struct Timing {
  double seconds = 0;
  std::vector<int> waves{};
  std::size_t launched_points = 0;
};

Timing time_suite(measure::Measurer &measurer, const std::vector<Request> &requests, int runs) {
  measurer.prepare(requests);
  Timing run;
  run.seconds = median_seconds(runs, [&] {
    run.waves.clear();
    for (const Request &request : requests) {
      run.waves.push_back(measurer.measure(request).waves());
    }
  });
  run.launched_points = run.waves.size() - std::ranges::count(run.waves, 0);
  return run;
}

Timing time_counter(device::Device &device, std::vector<Request> requests, int sleeps, int runs) {
  for (Request &request : requests) {
    request.probe = Probe::counter;
  }
  measure::Measurer measurer{device, {.counter_sleeps = sleeps}};
  return time_suite(measurer, requests, runs);
}

/// Too short a sleep counts too few. Right means no more than 1% below the census, or below the
/// grid where that is less. The counter can overshoot at any sleep, so that is not held against it.
bool is_right(const Timing &counter, const Timing &census, const std::vector<Request> &requests,
              const DeviceIdentity &device) {
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const Request &request = requests[index];
    const int wanted = std::min(census.waves[index], Settings::published_grid * request.streams *
                                                         waves_per_block(device, request.kernel));
    if (100 * (wanted - counter.waves[index]) > wanted) {
      return false;
    }
  }
  return true;
}

cli::Exit run(std::span<char *> arguments) {
  cli::DeviceChoice choice;
  cli::Command command{"residency-speed",
                       "Times the census against the counter and an empty launch",
                       "  residency-speed --device hip:0", arguments};
  choice.declare(command);
  command.parse();

  std::unique_ptr<device::Device> device;
  std::unique_ptr<measure::Measurer> measurer;
  std::vector<Request> classic;
  const double open_s = median_seconds(1, [&] { device = choice.open(); });
  const double calibrate_s = median_seconds(1, [&] {
    measurer = std::make_unique<measure::Measurer>(*device, choice.settings);
    classic = requests_of(measure::suite_named("classic"), device->info());
    measurer->prepare(classic);
  });
  const DeviceIdentity &identity = measurer->identity();

  report::Table table{{"<what", "time", "<ratio"}};
  Json times{{"device", identity.name}, {"origin", name_of(device->info().origin)}};
  const auto add = [&](const char *key, const std::string &what, double seconds,
                       const std::string &ratio = "") {
    table.add({what,
               seconds < 1e-3 ? text("{:.1f} us", seconds * 1e6) : text("{:.2f} ms", seconds * 1e3),
               ratio});
    times[key] = seconds;
  };
  add("open_s", "start-up: open the device", open_s);
  add("calibrate_s",
      text("start-up: survey, and calibrate a window of {} polls",
           measurer->window_polls(1).value_or(0)),
      calibrate_s);

  const Timing census = time_suite(*measurer, classic, 21);
  add("classic_census_s", "classic by census", census.seconds);
  const auto times_census = [&](const Timing &counter) {
    return text("{:.0f}x the census{}", counter.seconds / census.seconds,
                is_right(counter, census, classic, identity) ? "" : "; some totals are too low");
  };
  const Timing published = time_counter(*device, classic, Settings::published_sleeps, 1);
  add("classic_counter_s", "classic by counter, published sleep", published.seconds,
      times_census(published));
  for (int sleeps = 1; sleeps < Settings::published_sleeps; sleeps += divide_up(sleeps, 4)) {
    if (const Timing shortest = time_counter(*device, classic, sleeps, 3);
        is_right(shortest, census, classic, identity)) {
      add("classic_counter_shortest_s",
          text("classic by counter, shortest right sleep ({})", sleeps), shortest.seconds,
          times_census(shortest));
      break;
    }
  }

  const auto time_empty = [&](int streams) {
    return median_seconds(1001, [&] { device->launch_empty(streams); });
  };
  const double empty_s = time_empty(1);
  const auto ratio = [&](double seconds, double floor_s) {
    return device->info().origin == Origin::measured ? text("{:.1f}x empty", seconds / floor_s)
                                                     : "";
  };
  add("empty_launch_s", "empty launch and synchronise", empty_s);
  const std::vector<Request> full = requests_of(measure::suite_named("full"), device->info());
  measurer->prepare(full);
  const long launches_before = measurer->census_launches();
  const Timing whole = time_suite(*measurer, full, 1);
  const double full_s = whole.seconds;
  add("full_s",
      text("full: {} points, {} of them counted, in {} launches", full.size(),
           whole.launched_points, measurer->census_launches() - launches_before),
      full_s);
  const double point_s =
      full_s / static_cast<double>(std::max<std::size_t>(1, whole.launched_points));
  add("point_s", "mean counted point of full", point_s, ratio(point_s, empty_s));
  const auto slowest_classic_s = [&](int streams) {
    double slowest_s = 0;
    for (const Request &request : classic) {
      if (request.streams == streams) {
        slowest_s = std::max(slowest_s, time_suite(*measurer, {request}, 101).seconds);
      }
    }
    return slowest_s;
  };
  const double slowest_s = slowest_classic_s(1);
  add("slowest_point_s", "slowest point of classic on 1 stream", slowest_s,
      ratio(slowest_s, empty_s));
  const double empty_4_s = time_empty(4);
  const double slowest_4_s = slowest_classic_s(4);
  add("empty_launch_4_streams_s", "empty launch and synchronise on 4 streams", empty_4_s);
  add("slowest_point_4_streams_s", "slowest point of classic on 4 streams", slowest_4_s,
      ratio(slowest_4_s, empty_4_s));
  const std::vector<Request> sharing = requests_of(measure::suite_named("sharing"), device->info());
  measure::Measurer fresh{*device, choice.settings}; // It has yet to count any first kernel.
  const double empty_2_s = time_empty(2);
  const double sharing_s =
      time_suite(fresh, sharing, 1).seconds / static_cast<double>(sharing.size());
  add("empty_launch_2_streams_s", "empty launch and synchronise on 2 streams", empty_2_s);
  add("sharing_point_s", "mean point of sharing", sharing_s, ratio(sharing_s, empty_2_s));
  print(command.wants_json() ? indented_json(times)
                             : text("{} ({}), {}\n\n{}", identity.name, identity.target,
                                    name_of(device->info().origin), table.plain()));
  return cli::Exit::done;
}

} // namespace
} // namespace residency

int main(int count, char **arguments) {
  return residency::cli::run_program(
      "residency-speed", [&] { return residency::run({arguments + 1, arguments + count}); });
}
