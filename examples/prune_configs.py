"""Prunes an autotuner's configurations by occupancy, before any is timed. It needs no GPU.

Run it on a Triton cache to see which of its kernels would be kept: python prune_configs.py ~/.triton/cache
"""

import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import residency

LEAST_WAVES_PER_SIMD = 2


class Tile(NamedTuple):
    rows: int
    columns: int
    num_warps: int


def may_fit(target: str, tile: Tile) -> bool:
    """Whether a matrix product's float32 accumulators alone are within the budget. If not, it is not worth compiling."""
    block = tile.num_warps * residency.predict(target, block=1).wave_size
    accumulators_per_thread = tile.rows * tile.columns / block
    budget = residency.predict(target, block=block, waves_per_simd=LEAST_WAVES_PER_SIMD).budget
    return budget is not None and accumulators_per_thread <= budget["vgprs"]


def objection_to(kernel: dict[str, Any]) -> str | None:
    """Why a compiled kernel is not worth timing."""
    if not kernel["launchable"]:
        return f"it cannot launch: {kernel['reason']}"
    if kernel["scratch"] > 0:
        return f"it spills {kernel['scratch']} bytes"
    if kernel["waves_per_simd"] < LEAST_WAVES_PER_SIMD:
        return f"its waves per SIMD are {kernel['waves_per_simd']:g}, limited by {' and '.join(kernel['limiters'])}"
    return None


def prune(target: str, tiles: Iterable[Tile], compile_to_file: Callable[[Tile], str]) -> list[Tile]:
    """The tiles that are worth timing. `compile_to_file` gives the path of a tile's .hsaco or .cubin."""
    plausible = [tile for tile in tiles if may_fit(target, tile)]
    return [tile for tile in plausible if not any(map(objection_to, residency.inspect(compile_to_file(tile))))]


if __name__ == "__main__":
    for kernel in residency.inspect(sys.argv[1:]):
        objection = objection_to(kernel)
        print(f"{kernel['name']} on {kernel['target']}, {kernel['settings']}: {f'drop, since {objection}' if objection else 'keep'}")
