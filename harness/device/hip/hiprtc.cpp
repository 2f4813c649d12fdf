#include "device/hip/hiprtc.hpp"

#include "binary/amd/code_object.hpp"
#include "device/embedded.hpp"
#include "device/hip/hip_api.hpp"
#include "device/probe_store.hpp"
#include "util/checksum.hpp"
#include "util/files.hpp"
#include "util/output.hpp"

#include <hip/hiprtc.h>

#include <cstdlib>
#include <filesystem>

namespace residency::device {
namespace {

namespace fs = std::filesystem;

/// hipRTC lies beside the runtime, with the same version. In early ROCm 5 it is part of it.
std::vector<std::string> hiprtc_library_names() {
  const fs::path runtime = SharedLibrary{hip_library_names()}.path();
  const std::string name = runtime.filename();
  const std::string version = name.substr(std::min(name.find(".so"), name.size()));
  return {runtime.parent_path() / ("libhiprtc" + version), runtime.parent_path() / "libhiprtc.so",
          runtime};
}

struct HiprtcApi {
  SharedLibrary library{hiprtc_library_names()};
  RESIDENCY_ENTRY(version, hiprtcVersion);
  RESIDENCY_ENTRY(error_string, hiprtcGetErrorString);
  RESIDENCY_ENTRY(create, hiprtcCreateProgram);
  RESIDENCY_ENTRY(destroy, hiprtcDestroyProgram);
  RESIDENCY_ENTRY(compile, hiprtcCompileProgram);
  RESIDENCY_ENTRY(log_size, hiprtcGetProgramLogSize);
  RESIDENCY_ENTRY(log, hiprtcGetProgramLog);
  RESIDENCY_ENTRY(code_size, hiprtcGetCodeSize);
  RESIDENCY_ENTRY(code, hiprtcGetCode);

  template <class Entry, class... Args> void check(const Entry &entry, Args... arguments) const {
    if (const hiprtcResult status = entry.call(arguments...); status != HIPRTC_SUCCESS) {
      throw DeviceError(text("{} failed with {}", entry.name, error_string.call(status)));
    }
  }
};

HiprtcApi load_hiprtc() {
  try {
    return {};
  } catch (const DeviceError &error) {
    print_aside(text("{}\n", error.what()));
    throw DeviceError("hipRTC could not be loaded");
  }
}

std::string source_for(std::span<const Kernel> rungs) {
  std::string source = "#include \"probes.hpp\"\nnamespace residency {\n";
  for (const Kernel &rung : rungs) {
    source += text("RESIDENCY_INSTANTIATE({})\n", joined(probe_arguments(rung)));
  }
  return source + "}\n";
}

std::vector<std::string> options_for(const std::string &target, Mode mode) {
  std::vector<std::string> options{"--gpu-architecture=" + target, "-std=c++17", "-O2", "-w",
                                   text("-DRESIDENCY_WAVE_SIZE={}", mode.wave_size)};
  if (Isa::parse(target.c_str()).has_modes()) {
    options.emplace_back(mode.wave_size == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64");
    options.emplace_back(mode.cu_mode ? "-mcumode" : "-mno-cumode");
  }
  return options;
}

std::string run_compiler(const HiprtcApi &api, const std::string &source,
                         const std::vector<std::string> &options) {
  // The embedded names and contents each end in a null.
  std::vector<const char *> names;
  std::vector<const char *> headers;
  for (const EmbeddedFile &file : embedded_sources()) {
    names.push_back(std::to_address(file.name.begin()));
    headers.push_back(std::to_address(file.contents.begin()));
  }
  std::vector<const char *> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), &std::string::c_str);

  hiprtcProgram program{};
  api.check(api.create, &program, source.c_str(), "probes.hip", static_cast<int>(names.size()),
            headers.data(), names.data());
  const hiprtcResult status =
      api.compile.call(program, static_cast<int>(arguments.size()), arguments.data());
  const bool compiled = status == HIPRTC_SUCCESS;
  std::size_t size = 0;
  api.check(compiled ? api.code_size : api.log_size, program, &size);
  std::string output(size, '\0');
  if (size != 0) {
    api.check(compiled ? api.code : api.log, program, output.data());
  }
  api.check(api.destroy, &program);
  if (!compiled) {
    // The log names temporary files, so it stays out of the result.
    print_aside(text("hipRTC's log:\n{}\n", output.substr(0, std::min(output.find('\0'), 4000UL))));
    throw DeviceError(text("hipRTC failed with {}", api.error_string.call(status)));
  }
  return output;
}

fs::path cache_folder() {
  const std::string xdg = environment_variable("XDG_CACHE_HOME");
  const std::string home = environment_variable("HOME");
  if (xdg.empty() && home.empty()) {
    return {};
  }
  return (xdg.empty() ? fs::path{home} / ".cache" : fs::path{xdg}) / "residency";
}

/// A cache file starts with all that went into it and a checksum, so it cannot be the wrong one.
std::string cache_header(const std::string &key, std::string_view image) {
  return text("{}\n{}\n", key, checksum_of(image));
}

} // namespace

CompiledProbes compile_probes(const std::string &target, Mode mode, std::span<const Kernel> rungs) {
  const HiprtcApi api = load_hiprtc();
  int major = 0;
  int minor = 0;
  api.check(api.version, &major, &minor);
  // hiprtcVersion gives an interface number that seldom changes. The file's name has the release.
  const std::string compiler =
      text("hipRTC {}.{} ({})", major, minor, api.library.path().filename().string());
  const std::string source = source_for(rungs);
  const std::vector<std::string> options = options_for(target, mode);
  const std::string key =
      text("{} {} {}\n{}", compiler, probe_source_hash(), joined(options), source);
  const fs::path folder = cache_folder();
  const fs::path file = folder / text("{:016x}.probes", std::hash<std::string>{}(key));

  std::error_code ignored;
  if (!folder.empty() && fs::is_regular_file(file, ignored)) {
    const std::string cached = read_bytes(file, 1024 * mebibyte);
    std::string image = cached.substr(std::min(cache_header(key, {}).size(), cached.size()));
    if (cached.starts_with(cache_header(key, image))) {
      return {std::move(image), compiler};
    }
  }
  std::string image = run_compiler(api, source, options);
  if (!folder.empty()) {
    try {
      fs::create_directories(folder);
      write_output(file, cache_header(key, image) + image);
    } catch (const std::runtime_error &error) {
      print_aside(text("The compiled probes were not cached: {}\n", error.what()));
    }
  }
  return {std::move(image), compiler};
}

} // namespace residency::device
