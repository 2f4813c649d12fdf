#include "benchmarks/nvidia_calculator.hpp"
#include "hardware/catalogue.hpp"
#include "model/batch.hpp"
#include "property.hpp"

namespace residency {
namespace {

TEST(cuda_occupancy, model_agrees_with_nvidia_s_header) {
  for (const Capability &sm : std::initializer_list<Capability>{{70, 2048, 96},
                                                                {72, 2048, 96},
                                                                {75, 1024, 64},
                                                                {80, 2048, 164},
                                                                {86, 1536, 100},
                                                                {87, 1536, 164},
                                                                {88, 1536, 100},
                                                                {89, 1536, 100},
                                                                {90, 2048, 228},
                                                                {100, 2048, 228},
                                                                {101, 1536, 228},
                                                                {103, 2048, 228},
                                                                {110, 1536, 228},
                                                                {120, 1536, 100},
                                                                {121, 1536, 100}}) {
    const cudaOccDeviceProp device = properties_of(sm);
    const Architecture architecture = chip_named("sm_" + std::to_string(sm.number)).architecture;

    SCOPED_TRACE(architecture.target);
    expect_property(1500, [&] {
      const Kernel kernel{.block = any_between(1, any_of({128, 1024})),
                          .vgprs = any_between(1, any_of({64, 255})),
                          .lds_bytes = any_between(0, any_of({0, 8192, 40'000, 240'000})),
                          .barriers = any_between(1, any_of({1, 16})),
                          .carveout_percent = any_between(-1, any_of({-1, 10, 100}))};
      const int expected = blocks_by_header(device, kernel);
      RC_ASSERT(predict(architecture, kernel).blocks_per_cu == expected);
      RC_ASSERT(predict_many(architecture, std::vector(20, kernel)).front().blocks_per_cu ==
                expected);
    });
  }
}

} // namespace
} // namespace residency
