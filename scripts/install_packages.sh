#!/usr/bin/env bash
# Installs what is missing for one of: build, test, ci. Each includes those before it.
set -euo pipefail

level=${1:?usage: install_packages.sh build|test|ci}
rocm=${ROCM_PATH:-/opt/rocm}

if ! command -v apt-get >/dev/null; then
  missing=()
  for program in c++ cmake ninja zstd; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  [[ -x $rocm/llvm/bin/clang ]] || command -v clang >/dev/null || missing+=("clang and lld, 17 or later")
  if command -v c++ >/dev/null; then
    for entry in fmt:fmt/core.h nlohmann_json:nlohmann/json.hpp CLI11:CLI/CLI.hpp oneTBB:oneapi/tbb/version.h \
      "Google Benchmark:benchmark/benchmark.h" msgpack-cxx:msgpack.hpp zstd:zstd.h zlib:zlib.h \
      "HIP (ROCm):hip/hip_runtime_api.h"; do
      printf '#if !__has_include(<%s>)\n#error\n#endif\n' "${entry#*:}" |
        c++ -E -x c++ -I "$rocm/include" - &>/dev/null || missing+=("the headers of ${entry%%:*}")
    done
  fi
  ((${#missing[@]} == 0)) && exit 0
  echo "This is not Debian or Ubuntu, so install these with your own package manager:" >&2
  printf '  %s\n' "${missing[@]}" >&2
  exit 2
fi

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_offered() { apt-cache show "$1" 2>/dev/null | grep '^Filename:' >/dev/null; }

# The newest LLVM for which `check` accepts clang.
newest_llvm() {
  for version in 22 21 20 19 18 17; do
    if "$1" "clang-$version"; then
      echo "$version"
      return
    fi
  done
}

# Prints the packages that are not installed, with this version of LLVM.
missing_packages() {
  local llvm=$1
  local packages=(g++ cmake ninja-build zstd libfmt-dev nlohmann-json3-dev libcli11-dev libtbb-dev
    libbenchmark-dev libmsgpack-cxx-dev libzstd-dev zlib1g-dev)
  [[ -f $rocm/include/hip/hip_runtime_api.h ]] || packages+=(libamdhip64-dev)
  [[ -x $rocm/llvm/bin/amdclang && $level == build ]] || packages+=("clang-$llvm" "lld-$llvm")
  if [[ $level != build ]]; then
    packages+=("llvm-$llvm" "clang-tools-$llvm" libgtest-dev libgmock-dev librapidcheck-dev python3
      python3-jsonschema python3-scipy libbenchmark-tools dpkg-dev file)
    # hipcc brings the headers that Debian's hipRTC compiles with.
    [[ -d $rocm/lib ]] || packages+=(hipcc librocrand1)
  fi
  if [[ $level == ci ]]; then
    packages+=("clang-format-$llvm" "clang-tidy-$llvm" "libclang-rt-$llvm-dev" shellcheck git
      chromium chromium-driver python3-selenium fonts-dejavu-core)
  fi
  for package in "${packages[@]}"; do
    is_installed "$package" || echo "$package"
  done
}

[[ -z $(missing_packages "$(newest_llvm is_installed)") ]] && exit 0

as_root=()
if ((EUID != 0)); then
  as_root=(sudo)
  if ! command -v sudo >/dev/null; then
    echo "Ask an administrator to install: $(missing_packages "$(newest_llvm is_offered)" | xargs)" >&2
    exit 2
  fi
fi
"${as_root[@]}" apt-get update -qq
mapfile -t wanted < <(missing_packages "$(newest_llvm is_offered)")
for package in "${wanted[@]}"; do
  if ! is_offered "$package"; then
    echo "This release of Debian or Ubuntu has no package '$package'. It takes Debian 12 or" \
      "Ubuntu 24.04, or else ROCm for the compiler and the HIP headers." >&2
    exit 2
  fi
done
echo "Installing ${wanted[*]}" >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${wanted[@]}" >/dev/null
