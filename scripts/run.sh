#!/usr/bin/env bash
# Installs what is missing, builds, and runs `residency ARGS`.
# With no arguments, it measures the quick suite on the first GPU, or else on a simulated one.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
residency=$root/build/bin/residency

# Standard output is the program's alone.
{
  "$root/scripts/install_packages.sh" build
  [[ -f $root/build/build.ninja ]] || cmake -S "$root" --preset default --log-level=WARNING
  cmake --build "$root/build" --parallel "$(nproc)" --target residency residency-bench residency-speed
} >&2 </dev/null

if (($# > 0)); then
  exec "$residency" "$@"
fi
if devices=$("$residency" devices --require-gpu); then
  exec "$residency" measure
fi
printf '%s\nSo this is a simulated MI300X.\n\n' "${devices%%$'\n\n'*}"
exec "$residency" measure --device sim:mi300x
