#!/usr/bin/env bash
# Builds build-portable/residency-VERSION-glibc2.28.tar.gz, which runs on RHEL 8, Ubuntu 20.04 and
# anything later. It needs micromamba, mamba or conda, and no root. Arguments go to CMake.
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

# create FOLDER PACKAGE...
create() {
  [[ -f $1/complete ]] && return
  rm -rf "$1"
  "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "$@" >&2
  touch "$1/complete"
}
create "$tools" gxx_linux-64=13 "sysroot_linux-64=$glibc" clang=22 lld=22 cmake ninja patchelf zstd zstd-static \
  zlib fmt=10 nlohmann_json cli11 tbb-devel=2021.5 benchmark msgpack-cxx
create "$hip" hip-runtime-amd=6 # Only its headers are used. It brings an LLVM of its own.

export PATH=$tools/bin:$PATH
cmake -S . -B "$work/build" -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$tools" \
  -DCMAKE_CXX_COMPILER=x86_64-conda-linux-gnu-g++ -DRESIDENCY_CLANG="$tools/bin/clang" \
  -DRESIDENCY_HIP_INCLUDE="$hip/include" "$@" >&2
cmake --build "$work/build" --parallel "$(nproc)" --target residency residency-speed >&2

name=$("$work/build/bin/residency" --version | tr ' ' -)-glibc$glibc
rm -rf "${work:?}/$name"
cmake --install "$work/build" --strip --prefix "$work/$name" >/dev/null

for binary in "$work/$name"/bin/* "$work/$name"/lib/residency/*; do
  # conda's compiler adds its own folder, which names this machine.
  patchelf --remove-rpath "$binary"
  # shellcheck disable=SC2016 # The loader expands it.
  patchelf --set-rpath '$ORIGIN/../lib/residency' "$binary"

  versions=$(x86_64-conda-linux-gnu-readelf --version-info --wide "$binary" | sed -n 's/.*Name: \([^ ]*\) .*Flags.*/\1/p')
  newest=$(printf '%s\n' "GLIBC_$glibc" "$versions" | grep '^GLIBC_' | sort --version-sort | tail -n 1)
  if [[ $newest != "GLIBC_$glibc" ]] || grep -qv '^GLIBC_' <<<"$versions"; then
    echo "${binary##*/} needs more than glibc $glibc: $(sort -u <<<"$versions" | xargs)" >&2
    exit 1
  fi
done

tar --create --gzip --owner=0 --group=0 --numeric-owner --file "$work/$name.tar.gz" --directory "$work" "$name"
echo "$work/$name.tar.gz"
