#!/usr/bin/env bash
# Builds build-portable/residency-VERSION-glibc2.28.tar.gz, which runs on RHEL 8, Ubuntu 20.04 and
# anything later. It needs micromamba, mamba or conda, HIP's headers, and no root.
# Arguments go to CMake.
set -euo pipefail

glibc=2.28
cd "$(dirname "${BASH_SOURCE[0]}")/.."
work=$PWD/build-portable
tools=$work/tools
hip=$work/hip
mkdir -p "$work"

if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "This takes micromamba, mamba or conda. micromamba is one file, and needs no root:" \
    "https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  exit 2
fi

# conda-forge has no package of these. They get a folder of their own, apart from this system's libc.
rm -rf "$hip"
for prefix in "${ROCM_PATH:-/opt/rocm}" /usr; do
  if [[ ! -d $hip && -f $prefix/include/hip/hip_runtime_api.h ]]; then
    mkdir "$hip"
    cp --recursive --dereference "$prefix/include/hip" "$hip"
  fi
done
if [[ ! -d $hip ]]; then
  echo "This takes HIP's headers. Set ROCM_PATH to a folder that has include/hip, such as ROCm's" \
    "or the usr of an unpacked libamdhip64-dev package." >&2
  exit 2
fi

if [[ ! -f $tools/complete || ! -f $tools/include/sqlite3.h ]]; then
  rm -rf "$tools"
  "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "$tools" \
    gxx_linux-64=13 "sysroot_linux-64=$glibc" clang=22 lld=22 cmake ninja patchelf zstd zstd-static \
    zlib lz4-c lz4-c-static yaml fmt=10 nlohmann_json rapidjson cli11 tbb-devel=2021.5 benchmark msgpack-cxx \
    libsqlite=3.46 >&2 # Some later builds need ICU, and with it a shared libstdc++.
  rm -f "$tools/include/iconv.h" # It belongs to a library of clang's, and would hide glibc's.
  touch "$tools/complete"
fi

export PATH=$tools/bin:$PATH
cmake -S . -B "$work/build" -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$tools" \
  -DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++ -DRESIDENCY_CLANG="$tools/bin/clang" \
  -DRESIDENCY_HIP_INCLUDE="$hip" "$@" >&2
cmake --build "$work/build" --parallel "$(nproc)" --target residency residency-speed >&2

name=$("$work/build/bin/residency" --version | tr ' ' -)-glibc$glibc
rm -rf "${work:?}/$name"
cmake --install "$work/build" --strip --prefix "$work/$name" >/dev/null
cp --dereference "$tools/lib/libsqlite3.so.0" "$work/$name/lib/residency" # conda-forge has no static one.

for binary in "$work/$name"/bin/* "$work/$name"/lib/residency/*; do
  # conda's compiler adds its own folder, which names this machine.
  # shellcheck disable=SC2016 # The loader expands it.
  patchelf --set-rpath '$ORIGIN/../lib/residency' "$binary"

  versions=$(x86_64-conda-linux-gnu-readelf --version-info --wide "$binary" | sed -n 's/.*Name: \([^ ]*\) .*Flags.*/\1/p')
  newest=$(printf '%s\n' "GLIBC_$glibc" "$versions" | grep '^GLIBC_' | sort --version-sort | tail -n 1)
  if [[ $newest != "GLIBC_$glibc" ]] || grep -qv '^GLIBC_' <<<"$versions"; then
    echo "${binary##*/} needs more than glibc $glibc: $(sort -u <<<"$versions" | xargs)" >&2
    exit 1
  fi
done

if grep --recursive --files-with-matches --fixed-strings "$work" "$work/$name" >&2; then
  echo "Those files name this machine's folders." >&2
  exit 1
fi

tar --create --gzip --owner=0 --group=0 --numeric-owner --file "$work/$name.tar.gz" --directory "$work" "$name"
echo "$work/$name.tar.gz"
