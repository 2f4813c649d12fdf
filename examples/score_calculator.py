"""Scores a ten-line occupancy calculator against what real GPUs held. Run it, or hand it to pytest."""

from math import ceil

import residency


def blocks_per_sm(target: str, block: int, registers: int, shared: int) -> int | None:
    if target != "sm_90":
        return None
    warps = ceil(block / 32)
    registers_taken = 8 * ceil(max(1, registers) / 8)
    shared_taken = 128 * ceil((shared + 1024) / 128)  # The driver keeps 1 KiB of each block's.
    by_warps = 64 // warps
    by_registers = 4 * (512 // registers_taken) // warps
    by_shared = 228 * 1024 // shared_taken
    return min(32, by_warps, by_registers, by_shared)


def test_against_hardware() -> None:
    score = residency.score(blocks_per_sm)
    assert score.as_good_as_model, score


if __name__ == "__main__":
    print(residency.score(blocks_per_sm))
