#include "import/profile/json_formats.hpp"
#include "util/byte_search.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>

// The Chrome trace that PyTorch's profiler, Kineto, writes. On CUDA a kernel's event says
// everything. On ROCm it has no registers, and the rest is on the event of the call that launched
// it.

namespace residency::imports {
namespace {

enum class Category { kernel, api_call, other };

Category category_named(std::string_view name) {
  if (name == "kernel" || name == "Kernel") {
    return Category::kernel;
  }
  const bool is_call = name == "cuda_runtime" || name == "Runtime" || name == "runtime";
  return is_call ? Category::api_call : Category::other;
}

/// Most of a trace is the CPU's work, and a glance at an event's text saves parsing it.
bool may_be_wanted(std::string_view event) {
  const auto take_string = [&] {
    event.remove_prefix(std::min(event.size(), length_before(event, '"') + 1));
    const std::string_view words = event.substr(0, length_before(event, '"', '\\'));
    event.remove_prefix(words.size());
    // An escape would put this out of step, so such an event is left to the parser.
    event.remove_prefix(event.starts_with('"') ? 1 : event.size());
    return words;
  };
  while (!event.empty()) {
    if (take_string() == "cat" && event.starts_with(':')) {
      const Category category = category_named(take_string());
      return category == Category::kernel ||
             (category == Category::api_call && event.find("\"grid\"") != std::string_view::npos) ||
             event.empty();
    }
  }
  return true;
}

Sides sides_of(const JsonValue &list) {
  Sides sides{1, 1, 1};
  std::size_t count = 0;
  list.for_each_item([&](const JsonValue &side) {
    if (count == sides.size()) {
      list.reject("expected at most 3 numbers");
    }
    sides.at(count++) = side.large_number();
  });
  return sides;
}

/// A launch that failed, or whose size was not recorded, has zeros. It then gets no extent.
LaunchShape shape_in(const JsonValue &args, GridUnit unit) {
  const std::optional<JsonValue> block = args.find("block");
  const std::optional<JsonValue> grid = args.find("grid");
  LaunchShape shape;
  if (!block || !grid || !set_extent(shape, sides_of(*block), sides_of(*grid), unit)) {
    shape = {};
  }
  shape.vgprs = args.number_if_any("registers per thread", 0, max_register_count);
  shape.lds_bytes = args.number_if_any("shared memory", 0, max_lds_bytes);
  shape.lds_part = shape.vgprs ? LdsPart::whole : LdsPart::dynamic;
  return shape;
}

std::optional<long long> duration_of(const JsonValue &event) {
  constexpr double longest_us = 1e15;
  const std::optional<JsonValue> duration = event.find("dur");
  const double us = duration ? duration->fraction() : -1;
  return us >= 0 && us <= longest_us ? std::optional{std::llround(us * 1000)} : std::nullopt;
}

/// HIP gives only a major and a minor number, which on RDNA do not settle the registers.
std::string amd_target(int major, int minor, int threads_per_cu) {
  constexpr int gfx90a_threads_per_cu = 2048; // Others of 9.0 have 2560.
  if (major == 9 && minor == 0 && threads_per_cu == gfx90a_threads_per_cu) {
    return "gfx90a";
  }
  const std::map<int, std::string> of_major_9{{4, "gfx942"}, {5, "gfx950"}};
  return major == 9 && of_major_9.contains(minor) ? of_major_9.at(minor) : "";
}

class PytorchTrace final : public JsonFormat {
public:
  bool read_member(const std::string &key, JsonStream &json) override {
    if (key == "traceevents") {
      m_is_recognised = true;
      json.for_each_item([&] {
        if (const std::string_view event = json.take();
            event.starts_with('{') && may_be_wanted(event)) {
          add_event(json.parse(event));
        }
      });
    } else if (key == "deviceproperties") {
      m_is_recognised = true;
      json.for_each_item([&] { add_device(json.parse_next()); });
    } else if (key == "distributedinfo") {
      json.for_each_member([&](const std::string &inner) {
        inner == "rank" ? set_rank(json.parse_next()) : json.skip();
      });
    } else {
      return false;
    }
    return true;
  }

  [[nodiscard]] bool is_recognised() const override { return m_is_recognised; }

  Recording finish() override {
    if (!std::ranges::is_sorted(m_calls, {}, &Call::correlation)) {
      std::ranges::sort(m_calls, {}, &Call::correlation);
    }
    for (const WaitingKernel &kernel : m_waiting_kernels) {
      const auto call =
          std::ranges::lower_bound(m_calls, kernel.correlation, {}, &Call::correlation);
      const bool has_call = call != m_calls.end() && call->correlation == kernel.correlation;
      const GroupKey key{kernel.name, kernel.gpu, has_call ? *call->shape : *kernel.own_shape};
      m_recording.groups[key].add_launch(kernel.duration_ns);
    }
    return std::move(m_recording);
  }

private:
  struct Call {
    long long correlation;
    const LaunchShape *shape;
  };

  struct WaitingKernel {
    long long correlation;
    const LaunchShape *own_shape;
    std::optional<long long> duration_ns;
    int name;
    int gpu;
  };

  void set_rank(const JsonValue &rank) {
    if (rank.is(JsonTape::Kind::number) && rank.fraction() >= 0) {
      m_recording.rank = rank.number();
    }
  }

  void add_device(const JsonValue &device) {
    RecordedGpu gpu{.product = std::string{device.string_or("name")},
                    .units = device.number_if_any("numSms", 0, max_chip_cus)};
    const int major = device.number_or("computeMajor", 0);
    const int minor = device.number_or("computeMinor", 0);
    const std::string product = lower_case(gpu.product);
    const bool has_wave64 = device.number_or("warpSize", 0) == 64;
    const bool may_be_radeon = product.empty() || product.find("amd") != std::string::npos ||
                               product.find("radeon") != std::string::npos;
    // On ROCm a kernel's device is a node of the driver's, and no place in this list.
    if (has_wave64) {
      gpu.target = amd_target(major, minor, device.number_or("maxThreadsPerMultiprocessor", 0));
    } else if (!may_be_radeon) {
      gpu.id = device.number_if_any("id");
      gpu.target = major > 0 ? text("sm_{}{}", major, minor) : "";
    }
    m_recording.gpus.push_back(gpu);
  }

  void add_event(const JsonValue &event) {
    const std::optional<JsonValue> name = event.find("cat");
    const bool has_category = name && name->is(JsonTape::Kind::string);
    const Category category = has_category ? category_named(name->string()) : Category::other;
    if (category == Category::kernel) {
      add_kernel(event);
    } else if (category == Category::api_call) {
      add_call(event);
    }
  }

  void add_call(const JsonValue &event) {
    const std::optional<JsonValue> args = event.find("args");
    if (!args || !args->find("grid") || !args->find("correlation")) {
      return;
    }
    const std::string_view function = event.string_or("name");
    const bool is_in_threads = function.starts_with("hipExtModuleLaunchKernel") ||
                               function.starts_with("hipHccModuleLaunchKernel");
    const LaunchShape shape = shape_in(*args, is_in_threads ? GridUnit::threads : GridUnit::blocks);
    m_calls.push_back({args->at("correlation").large_number(), shared(shape)});
  }

  void add_kernel(const JsonValue &event) {
    const int name = m_recording.names.number_of(event.at("name").string());
    const JsonValue args = event.find("args").value_or(event);
    const int gpu = args.number_or("device", 0);
    LaunchShape shape = shape_in(args, GridUnit::blocks);
    if (shape.vgprs) {
      m_recording.groups[{name, gpu, shape}].add_launch(duration_of(event));
      return;
    }
    shape.grid_blocks.reset(); // It is the call's, and only the call says in which unit.
    const std::optional<JsonValue> correlation = args.find("correlation");
    m_waiting_kernels.push_back({correlation ? correlation->large_number() : -1, shared(shape),
                                 duration_of(event), name, gpu});
  }

  /// One copy for the many launches that have it.
  const LaunchShape *shared(const LaunchShape &shape) {
    return &m_shapes.group_of({.shape = shape}).first.shape;
  }

  Recording m_recording{.format = ProfileFormat::pytorch};
  bool m_is_recognised = false;
  LaunchGroups m_shapes;
  std::deque<Call> m_calls;
  std::deque<WaitingKernel> m_waiting_kernels;
};

} // namespace

std::unique_ptr<JsonFormat> pytorch_trace_format() { return std::make_unique<PytorchTrace>(); }

} // namespace residency::imports
