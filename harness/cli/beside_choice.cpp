#include "cli/beside_choice.hpp"

#include "util/error.hpp"
#include "util/rounding.hpp"
#include "util/text.hpp"

#include <map>

namespace residency::cli {
namespace {

const Axis *kernel_axis_called(std::string_view key) {
  const Axis *axis = axis_called(key);
  return axis != nullptr && is_a_kernels_own(*axis) ? axis : nullptr;
}

[[noreturn]] void reject_key(std::string_view typed) {
  std::vector<std::string_view> keys = keys_of({kernel_axes.begin(), kernel_axes.end()});
  keys.insert(keys.end(), {departed_key, "like", "kernel"});
  throw InputError(text("--beside takes KEY=VALUE with commas between, as in block=256,lds=12K, "
                        "and not {}. The keys are {}",
                        in_quotes(typed), joined(keys)));
}

/// A list or a kernel's name has commas of its own, so only one before KEY= starts a new value.
std::map<std::string, std::string> values_by_key(std::string_view typed) {
  std::map<std::string, std::string> values;
  std::string *last = nullptr;
  for (const std::string_view part : split(typed, ',')) {
    const std::size_t equals = part.find('=');
    if (equals == std::string_view::npos && last == nullptr) {
      reject_key(part);
    }
    if (equals == std::string_view::npos) {
      *last += text(",{}", part);
      continue;
    }
    std::string key = lower_case(trimmed(part.substr(0, equals)));
    if (const Axis *axis = kernel_axis_called(key)) {
      key = axis->key;
    }
    const auto [entry, is_new] = values.emplace(key, trimmed(part.substr(equals + 1)));
    if (!is_new) {
      throw InputError(text("--beside gives {} twice", printable(key)));
    }
    last = &entry->second;
  }
  return values;
}

void require_possible_pair(const Kernel &first, const Beside &beside, int default_wave_size) {
  const int wave_size = first.mode.wave_size_or(default_wave_size);
  if (wave_size != beside.kernel.mode.wave_size_or(default_wave_size) ||
      first.mode.cu_mode != beside.kernel.mode.cu_mode) {
    throw InputError("the two kernels differ in wave size or CU mode, and --beside needs the same");
  }
  const int waves = divide_up(first.block, wave_size);
  if (first.block != 0 && beside.departed_waves >= waves) {
    throw InputError(text("{}={} leaves no wave of the first kernel, whose blocks have {}",
                          departed_key, beside.departed_waves, waves));
  }
}

} // namespace

void BesideChoice::declare(Command &command) {
  command.parsed("--beside", "KEY=N,...",
                 "A second kernel, which fills what the first leaves: block=256,vgprs=64,lds=12K, "
                 "or like=FILE,kernel=REGEX. With departed=N, that many waves leave each block of "
                 "the first before it starts",
                 [this](const std::string & /*option*/, const std::string &typed) { read(typed); });
  command.exclude("--beside", {"--streams"});
}

void BesideChoice::read(const std::string &typed) {
  m_is_given = true;
  for (const auto &[key, value] : values_by_key(typed)) {
    read_value(key, value);
  }
  if (m_kernels.like_file.empty() && !m_kernels.like_kernel.empty()) {
    throw InputError("in --beside, kernel= names a kernel in the file that like= gives");
  }
  m_kernels.check();
}

void BesideChoice::read_value(const std::string &key, const std::string &value) {
  const std::string option = text("{} in --beside", key);
  if (const Axis *axis = kernel_axis_called(key)) {
    m_kernels.sweep[axis] = measure::parse_axis(option, value, axis->least, axis->most);
  } else if (key == departed_key) {
    m_departed_waves = measure::parse_axis(option, value, 0, max_departed_waves);
  } else if (key == "like" && !value.empty()) {
    m_kernels.like_file = value;
  } else if (key == "kernel") {
    m_kernels.like_kernel = value;
  } else {
    reject_key(text("{}={}", key, value));
  }
}

std::vector<Request> BesideChoice::added_to(std::vector<Request> firsts, const std::string &target,
                                            int default_wave_size, KernelUse use) const {
  if (!m_is_given) {
    return firsts;
  }
  for (Request &first : firsts) {
    first.streams = 1;
    first.beside.reset();
  }
  measure::keep_distinct(firsts);
  measure::require_sweep_within_limit(m_kernels.sweep, firsts.size() * m_departed_waves.size());
  const std::vector<Request> seconds =
      m_kernels.requests_for(target, {.kernel = {.block = default_block_threads}}, use);

  std::vector<Request> pairs;
  for (Request pair : firsts) {
    for (const int departed_waves : m_departed_waves) {
      for (const Request &second : seconds) {
        Beside beside{second.kernel, departed_waves};
        if (m_kernels.like_file.empty()) {
          beside.kernel.mode = pair.kernel.mode;
        }
        require_possible_pair(pair.kernel, beside, default_wave_size);
        beside.kernel.mode = pair.kernel.mode;
        pair.beside = beside;
        pairs.push_back(pair);
      }
    }
  }
  return pairs;
}

} // namespace residency::cli
