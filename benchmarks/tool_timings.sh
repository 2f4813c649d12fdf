#!/usr/bin/env bash
# Times each subcommand as a whole process, on small and large inputs, beside a baseline.
# It needs no GPU. On Debian: apt-get install hyperfine jq time hipcc llvm-22 librocrand1 librocsparse0 python3-pandas
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PATH=$root/build/bin:$PATH
small_library=$(echo /usr/lib/*/librocrand.so.1)
large_library=$(echo /usr/lib/*/librocsparse.so.0)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# row RUNS NAME COMMAND...
row() {
  local runs=$1 name=$2
  shift 2
  /usr/bin/time --format=%M --output=memory "$@" >/dev/null 2>log || { cat log >&2 && exit 1; }
  hyperfine --shell=none --runs "$runs" --export-json time.json "$(printf '%q ' "$@")" &>/dev/null
  printf '| %s | %.1f | %d |\n' "$name" "$(jq '.results[0].median * 1000' time.json)" "$(($(<memory) / 1024))"
}

# What people do today: list the code objects, cut each out, and print its notes.
cat >readelf.sh <<'END'
roc-obj-ls "$1" | sed -n 's/.*gfx.*offset=\([0-9]*\)&size=\([0-9]*\).*/\1 \2/p' | while read -r offset size; do
  dd if="$1" of=object.co iflag=skip_bytes,count_bytes skip="$offset" count="$size" bs=4M status=none
  llvm-readelf-22 --notes object.co
done
END

echo '| Job | Median, ms | Peak resident, MB |'
echo '| --- | --: | --: |'
row 200 'baseline: an empty process' true
row 200 'predict' residency predict --target mi300x --block 256 --vgprs 100
row 50 'predict, every block size and the ladder' residency predict --target gfx1100 --vgprs 97 --lds 5000 --limits
row 5 'predict 100,000 kernels as CSV' residency predict --target mi300x --block 1:1000:1 --lds 1K:50688:500 --csv
row 3 'predict them as JSON' residency predict --target mi300x --block 1:1000:1 --lds 1K:50688:500 --json
row 200 'predict two kernels' residency predict --target mi300x --block 256 --vgprs 200 --beside vgprs=128
row 20 'predict, the page' residency predict -o page.html
row 10 'measure quick on sim:mi300x' residency measure --device sim:mi300x -o quick.json
row 3 'measure full on sim:mi210' residency measure --device sim:mi210 --suite full -o full.json
row 1 'measure 100,000 points on sim:860m' residency measure --device sim:860m --block 1:1000 --lds 1K:50688:500 -o large.json
row 5 'characterise sim:mi300x' residency characterise --device sim:mi300x
row 5 'characterise from the full result' residency characterise --from full.json
row 5 'selftest on sim:mi300x' residency selftest --device sim:mi300x
row 5 'baseline: jq reads the full result' jq empty full.json
row 20 'validate the quick result' residency validate quick.json
row 5 'validate the full result' residency validate full.json
row 5 'baseline: jq reads 100,000 points (38 MB)' jq empty large.json
row 5 'validate 100,000 points' residency validate large.json
row 5 'validate 100,000 points for the model alone' residency validate large.json --calculator model
residency validate full.json --template | sed '2,$s/$/8/' >mine.csv
row 5 'validate predictions for the full result' residency validate full.json --predictions mine.csv
row 5 'report the full result' residency report full.json -o full.html
row 3 'report 100,000 points' residency report large.json -o large.html
row 5 'report results/ as a site' residency report "$root/results" -o site/
row 5 'publish --check on results/' residency publish --check --into "$root/results"
# A million waves: four engines of eight CUs, which fill and drain over and over.
jq -nc '[range(4) | {key: tostring, value: [range(62500) as $block | range(4) as $simd |
  [16 * $block + 3000 * ($block / 64 | floor), $block % 8, $simd, ($block / 8 | floor) % 8] as $start |
  $start + [1, 1, 0, 1, 1, 3, 0], [$start[0] + 3500] + $start[1:] + [0, 1, 0, 0, 1, 0, 0]]}] |
  from_entries + {dispatches: {"1": "kernel"}, version: "3.1.0"}' >occupancy.json
jq -r '"engine,cu,simd,slot,start,end", (to_entries[:4][] | .key as $engine | .value[] | select(.[4] == 1) |
  "\($engine),\(.[1]),\(.[2]),\(.[3]),\(.[0]),\(.[0] + 3500)")' occupancy.json >waves.csv
row 3 'baseline: jq reads a million waves in schema 3.1' jq empty occupancy.json
row 5 'import them' residency import occupancy.json --device mi350x --block 256 --vgprs 32
row 5 'import them as CSV' residency import waves.csv --device mi350x --block 256 --vgprs 32
cat >pandas_groupby.py <<'END'
import sys, pandas
table = pandas.read_csv(sys.argv[1])
table["time"] = table.End_Timestamp - table.Start_Timestamp
shape = [name for name in table if name.startswith(("Kernel_Name", "Workgroup", "Grid", "LDS")) or "GPR" in name]
print(table.groupby(shape).time.agg(["count", "sum"]).sort_values("sum", ascending=False).head(20))
END
mkdir profiles
"$root/benchmarks/make_profiles.py" profiles
for table in short_names long_names; do
  row 5 "profile 1,000,000 launches, $table.csv" residency profile "profiles/$table.csv"
  row 3 "peer: pandas' read_csv and groupby on $table.csv" /usr/bin/python3 pandas_groupby.py "profiles/$table.csv"
  row 5 "baseline: cat $table.csv" cat "profiles/$table.csv"
done
gzip --keep profiles/cuda.json
for trace in cuda.json rocm_gpu_only.json cuda.json.gz; do
  row 5 "profile a PyTorch trace of 1 GB, $trace" residency profile "profiles/$trace"
  row 1 "peer: json.load on $trace" /usr/bin/python3 -c \
    'import gzip, json, sys; json.load((gzip.open if sys.argv[1].endswith(".gz") else open)(sys.argv[1]))' "profiles/$trace"
  row 3 "baseline: zcat -f $trace" zcat -f "profiles/$trace"
done
rm -r profiles
for count in 1000 10000; do
  mkdir "run$count"
  for ((node = 0; node < count; node++)); do ln quick.json "run$count/$node.json"; done
  row 3 "compare $count quick results" residency compare "run$count"
done
for library in "$small_library" "$large_library"; do
  row 5 "inspect --json on ${library##*/}" residency inspect --json "$library"
  row 2 "baseline: roc-obj-ls, dd and llvm-readelf on ${library##*/}" bash readelf.sh "$library"
done

# NVIDIA's library and tool, if the toolkit has them.
cusparse=${CUDA_PATH:-/usr/local/cuda}/lib64/libcusparse.so
if [[ -f $cusparse ]] && command -v cuobjdump >/dev/null; then
  row 5 "inspect --json on cuSPARSE" residency inspect --json "$cusparse"
  row 5 "peer: cuobjdump -res-usage on cuSPARSE" cuobjdump -res-usage "$cusparse"
fi
residency inspect --json "$large_library" >baseline.json
row 5 "inspect --strict against rocSPARSE's saved JSON" residency inspect "$large_library" --baseline baseline.json --strict
