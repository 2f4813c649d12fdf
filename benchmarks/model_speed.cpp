// Times the model beside NVIDIA's cuda_occupancy.h, on the same random kernels for an H100.

#include "benchmarks/nvidia_calculator.hpp"
#include "hardware/catalogue.hpp"
#include "model/batch.hpp"
#include "util/text.hpp"

#include <ctime>
#include <functional>
#include <iostream>
#include <random>

namespace residency {
namespace {

constexpr Capability h100{90, 2048, 228};
constexpr int rounds = 25;
constexpr std::size_t kernels_per_round = 1'000'000;

std::vector<Kernel> random_kernels(std::size_t count, bool with_settings) {
  std::mt19937 random{2027};
  const auto between = [&](int least, int most) {
    return std::uniform_int_distribution{least, most}(random);
  };
  std::vector<Kernel> kernels(count);
  for (Kernel &kernel : kernels) {
    kernel = {.block = between(1, 1024),
              .vgprs = between(1, 255),
              .lds_bytes = between(0, 64 * 1024),
              .barriers = with_settings ? between(1, 16) : 1,
              .carveout_percent = with_settings ? between(0, 100) : no_carveout};
  }
  return kernels;
}

struct Contender {
  std::string_view name;
  std::function<void(std::span<const Kernel>, std::vector<int> &)> write_blocks;
  std::vector<int> blocks{};
  double best_ns = std::numeric_limits<double>::infinity();
};

/// Each is inlined into the loop as far as its header allows.
template <class BlocksOf>
[[gnu::flatten]] void write_each(const BlocksOf &blocks_of, std::span<const Kernel> kernels,
                                 std::vector<int> &blocks) {
  std::ranges::transform(kernels, blocks.begin(), blocks_of);
}

template <class BlocksOf> Contender in_a_loop(std::string_view name, const BlocksOf &blocks_of) {
  return {name, std::bind_front(write_each<BlocksOf>, blocks_of)};
}

std::vector<Contender> contenders_for(const Chip &chip) {
  const cudaOccDeviceProp device = properties_of(h100);
  const Estimator estimate = Estimator::of_model(chip, {});
  return {
      in_a_loop("cuda_occupancy.h",
                [=](const Kernel &kernel) { return blocks_by_header(device, kernel); }),
      // The header's best case: the compiler knows the device, and folds it in.
      in_a_loop("cuda_occupancy.h, device compiled in",
                [](const Kernel &kernel) { return blocks_by_header(properties_of(h100), kernel); }),
      {"predict_many",
       [&](std::span<const Kernel> kernels, std::vector<int> &blocks) {
         std::ranges::transform(predict_many(chip.architecture, kernels), blocks.begin(),
                                &BriefOccupancy::blocks_per_cu);
       }},
      in_a_loop("Estimator", [=](const Kernel &kernel) { return estimate(kernel).blocks_per_cu; }),
      in_a_loop("predict", [&](const Kernel &kernel) {
        return predict(chip.architecture, kernel).blocks_per_cu;
      })};
}

void time_round(Contender &contender, std::span<const Kernel> kernels) {
  contender.blocks.resize(kernels.size());
  const std::clock_t start = std::clock();
  for (std::size_t done = 0; done < kernels_per_round; done += kernels.size()) {
    contender.write_blocks(kernels, contender.blocks);
  }
  const double round_ns = 1e9 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  contender.best_ns = std::min(contender.best_ns, round_ns / kernels_per_round);
}

/// Returns whether all gave the same answers.
bool print_row(const Chip &chip, std::size_t count, bool with_settings) {
  const std::vector<Kernel> kernels = random_kernels(count, with_settings);
  std::vector<Contender> contenders = contenders_for(chip);
  for (int round = 0; round < rounds; ++round) {
    for (Contender &contender : contenders) {
      time_round(contender, kernels);
    }
  }
  std::cout << text("| {}{} |", count, with_settings ? ", with barriers and carve-outs" : "");
  for (const Contender &contender : contenders) {
    std::cout << text(" {:.1f} |", contender.best_ns);
  }
  std::cout << '\n';
  return std::ranges::all_of(contenders, [&](const Contender &contender) {
    return contender.blocks == contenders.front().blocks;
  });
}

int run() {
  const Chip chip = chip_named("h100");
  std::cout << text("CPU time for a kernel, in ns: the least of {} rounds.\n\n| Kernels |", rounds);
  for (const Contender &contender : contenders_for(chip)) {
    std::cout << text(" {} |", contender.name);
  }
  std::cout << "\n| --- | --: | --: | --: | --: | --: |\n";
  for (const bool with_settings : {false, true}) {
    for (const std::size_t count : {100, 10'000, 1'000'000}) {
      if (!print_row(chip, count, with_settings)) {
        std::cerr << "The answers differ.\n";
        return 1;
      }
    }
  }
  return 0;
}

} // namespace
} // namespace residency

int main() { return residency::run(); }
