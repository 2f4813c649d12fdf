#!/usr/bin/env bash
# Installs what is missing for one of: build, test, ci. Each includes those before it.
# "module" is only what `pip install .` takes.
set -euo pipefail

level=${1:?usage: install_packages.sh module|build|test|ci}
rocm=${ROCM_PATH:-/opt/rocm}

# give_up REASON MISSING...
give_up() {
  echo "$1" >&2
  printf '  %s\n' "${@:2}" >&2
  echo "Or run scripts/portable_tarball.sh, here or on another machine. It needs no root, and what" \
    "it builds runs with glibc 2.28 or later." >&2
  exit 2
}

if ! command -v apt-get >/dev/null; then
  missing=()
  for program in c++ cmake ninja zstd; do
    command -v "$program" >/dev/null || missing+=("$program")
  done
  if command -v c++ >/dev/null; then
    for entry in fmt:fmt/core.h nlohmann_json:nlohmann/json.hpp RapidJSON:rapidjson/reader.h CLI11:CLI/CLI.hpp \
      oneTBB:oneapi/tbb/version.h "Google Benchmark:benchmark/benchmark.h" msgpack-cxx:msgpack.hpp zstd:zstd.h \
      zlib:zlib.h LZ4:lz4.h LibYAML:yaml.h SQLite:sqlite3.h; do
      printf '#if !__has_include(<%s>)\n#error\n#endif\n' "${entry#*:}" |
        c++ -E -x c++ - &>/dev/null || missing+=("the headers of ${entry%%:*}")
    done
  fi
  ((${#missing[@]} == 0)) && exit 0
  give_up "This is not Debian or Ubuntu, so install these with your own package manager:" "${missing[@]}"
fi

is_installed() { [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_offered() { apt-cache show "$1" 2>/dev/null | grep '^Filename:' >/dev/null; }

# first_that CHECK NAME...
first_that() {
  for name in "${@:2}"; do
    if "$1" "$name"; then
      echo "$name"
      return
    fi
  done
  return 1
}

# The one that is installed, or else the first on offer.
preferred() { first_that is_installed "$@" || first_that is_offered "$@"; }

# Sets `required` and `optional` to the packages that are not installed. The optional ones are for
# the HIP back end and its tests. Ubuntu 22.04 has those only through ROCm.
find_missing() {
  local clang llvm msgpack needed wanted=()
  clang=$(preferred clang-{22..17} || echo clang-22)
  [[ $level == ci ]] && clang="clang-22" # Its formatter and linter are the ones that the code follows.
  llvm=${clang#clang-}
  msgpack=$(preferred libmsgpack-cxx-dev || echo libmsgpack-dev) # Its name before Ubuntu 24.04.
  needed=(g++ cmake ninja-build zstd libfmt-dev nlohmann-json3-dev rapidjson-dev libcli11-dev libtbb-dev
    libbenchmark-dev "$msgpack" libzstd-dev zlib1g-dev liblz4-dev libyaml-dev libsqlite3-dev)
  [[ -f $rocm/include/hip/hip_runtime_api.h ]] || wanted+=(libamdhip64-dev)
  [[ -x $rocm/llvm/bin/amdclang && $level == build ]] || wanted+=("$clang" "lld-$llvm")
  if [[ $level == module ]]; then
    needed=(g++ cmake ninja-build python3-dev libfmt-dev nlohmann-json3-dev rapidjson-dev "$msgpack" libzstd-dev
      zlib1g-dev liblz4-dev libyaml-dev)
    wanted=()
  elif [[ $level != build ]]; then
    needed+=(libgtest-dev libgmock-dev librapidcheck-dev python3 python3-jsonschema dpkg-dev file
      python3-dev pybind11-dev python3-numpy python3-pandas)
    wanted+=("llvm-$llvm" "clang-tools-$llvm" python3-scipy libbenchmark-tools)
    # hipcc brings the headers that Debian's hipRTC compiles with.
    [[ -d $rocm/lib ]] || wanted+=(hipcc librocrand1)
  fi
  if [[ $level == ci ]]; then
    needed+=("clang-format-$llvm" "clang-tidy-$llvm" "libclang-rt-$llvm-dev" shellcheck git
      chromium chromium-driver python3-selenium fonts-dejavu-core)
  fi

  required=()
  optional=()
  for package in "${needed[@]}"; do
    is_installed "$package" || required+=("$package")
  done
  for package in "${wanted[@]}"; do
    # Until apt has fetched its lists, nothing is on offer.
    if ! is_installed "$package" && { is_offered "$package" || ! is_offered g++; }; then
      optional+=("$package")
    fi
  done
}

find_missing
((${#required[@]} + ${#optional[@]} == 0)) && exit 0

as_root=()
if ((EUID != 0)); then
  as_root=(sudo)
  if ! sudo true 2>/dev/null; then
    ((${#required[@]} == 0)) ||
      give_up "Without root, ask an administrator to install:" "${required[@]}" "${optional[@]}"
    echo "Without root, going on without ${optional[*]}" >&2
    exit 0
  fi
fi
"${as_root[@]}" apt-get update -qq
find_missing
for package in "${required[@]}"; do
  is_offered "$package" || give_up "It takes Debian 12, Ubuntu 22.04 or later. This release has no package:" "$package"
done
packages=("${required[@]}" "${optional[@]}")
((${#packages[@]} == 0)) && exit 0
echo "Installing ${packages[*]}" >&2
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
