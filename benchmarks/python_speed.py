"""Times the Python module beside its peers, on one core. Run it with the module and the `residency` program on their paths."""

import functools
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

import residency

ROUNDS = 15
ROUND_S = 0.03

Array = npt.NDArray[Any]


def numpy_formula(block: Array, vgprs: Array, lds: Array) -> Array:
    """Blocks per CU on gfx942 and nothing else, with no check of its input. It is the model's answer for these kernels."""
    waves = (block + 63) // 64
    waves_per_simd = np.minimum(8, 512 // ((vgprs + 7) // 8 * 8))
    blocks: Array = np.minimum(4 * waves_per_simd // waves, 128 // ((lds + 511) // 512))
    return blocks


def python_formula(block: int, vgprs: int, lds: int) -> int:
    waves = (block + 63) // 64
    waves_per_simd = min(8, 512 // ((vgprs + 7) // 8 * 8))
    return min(4 * waves_per_simd // waves, 128 // ((lds + 511) // 512))


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds_per_call(work: Callable[[], object], calls: int) -> float:
    start = cpu_seconds()
    for _ in range(calls):
        work()
    return (cpu_seconds() - start) / calls


def print_row(job: str, ours: Callable[[], object], peer_name: str, peer: Callable[[], object], rounds: int = ROUNDS) -> None:
    """The two take turns, and each keeps its best round."""
    calls = [max(1, int(ROUND_S / seconds_per_call(work, 1))) for work in (ours, peer)]
    times = [(seconds_per_call(ours, calls[0]), seconds_per_call(peer, calls[1])) for _ in range(rounds)]
    ours_s, peer_s = map(min, zip(*times, strict=True))
    print(f"| {job} | {1e6 * ours_s:,.1f} | {peer_name} | {1e6 * peer_s:,.1f} | {peer_s / ours_s:,.1f} |", flush=True)


def time_arrays(job: str, block: Array, vgprs: Array, lds: Array) -> None:
    def ours() -> Array:
        return residency.predict_many("gfx942", block=block, vgprs=vgprs, lds=lds)["blocks_per_cu"]

    if not np.array_equal(ours(), numpy_formula(block, vgprs, lds)):
        sys.exit("The answers differ.")
    print_row(f"`predict_many`, {job}", ours, "the formula in NumPy", lambda: numpy_formula(block, vgprs, lds))


def time_predict_many() -> None:
    random = np.random.default_rng(2027)
    for kind, counts in ((np.int64, (10, 1000, 100_000, 1_000_000, 10_000_000)), (np.int32, (1000, 1_000_000))):
        for count in counts:
            block, vgprs, lds = (random.integers(least, most + 1, count).astype(kind) for least, most in ((65, 1024), (1, 256), (1, 65536)))
            time_arrays(f"{count:,} kernels, {kind.__name__}", block, vgprs, lds)
    time_arrays("a grid of 15 x 256 x 256", *np.ix_(np.arange(128, 1025, 64), np.arange(1, 257), np.arange(256, 65537, 256)))


def program_json(*arguments: str) -> Any:
    return json.loads(subprocess.run(["residency", *arguments, "--json"], capture_output=True, check=True).stdout)


def time_predict() -> None:
    def predict() -> residency.Prediction:
        return residency.predict("mi300x", block=256, vgprs=100, lds=4096)

    def by_program() -> Any:
        return program_json("predict", "--target=mi300x", "--block=256", "--vgprs=100", "--lds=4096")

    print_row("`predict`", lambda: predict().blocks_per_cu, "the formula in Python", lambda: python_formula(256, 100, 4096))
    print_row("`predict`, with every key", lambda: predict().next_step, "the program", by_program)


def time_files(binaries: list[str]) -> None:
    results = residency.published_results()
    files = [path for path in results.glob("*/*/*/*.json") if "architecture" not in path.name]
    print_row("`load`, the published results", residency.load, "`json.loads`", lambda: [json.loads(path.read_bytes()) for path in files])
    scored = functools.partial(residency.score, residency.predict)
    validated = functools.partial(program_json, "validate", "--calculator=model", str(results))
    print_row("`score`, with `predict` as the function", scored, "the program, for its own model", validated)
    for path in binaries:
        ours, peer = functools.partial(residency.inspect, path), functools.partial(program_json, "inspect", path)
        print_row(f"`inspect`, {os.path.basename(path)}", ours, "the program", peer, rounds=3)


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print(f"CPU time, the least of {ROUNDS} rounds. Python {sys.version.split()[0]}, NumPy {np.__version__}.\n")
    print("| Job | Time, µs | Peer | Its time, µs | Times as fast |\n| --- | --: | --- | --: | --: |")
    time_predict_many()
    time_predict()
    time_files(binaries=sys.argv[1:])


if __name__ == "__main__":
    main()
