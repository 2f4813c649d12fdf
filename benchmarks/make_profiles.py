#!/usr/bin/env python3
"""Writes large made-up profiles, for tool_timings.sh: make_profiles.py FOLDER [SEED]"""
import pathlib
import random
import sys
from collections.abc import Sequence
from typing import NamedTuple

LAUNCHES = 1_000_000
TRACE_BYTES = 1_000_000_000

TRACE_HEADINGS = (
    "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id Start_Timestamp "
    "End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count Workgroup_Size_X Workgroup_Size_Y "
    "Workgroup_Size_Z Grid_Size_X Grid_Size_Y Grid_Size_Z").split()


class Shape(NamedTuple):
    name: str
    block: int
    grid_blocks: int
    registers: int
    lds_bytes: int


def shapes(count: int, template_depths: Sequence[int]) -> list[Shape]:
    kernels = []
    for number in range(count // 10):
        depth = random.choice(template_depths)
        arguments = ", ".join(f"at::native::Functor{each}<float, {number}>" for each in range(depth))
        name = f"void at::native::kernel_{number}<{arguments}>(int, float*)" if depth else f"kernel_{number}"
        kernels.append((name, random.choice([64, 128, 256]), 8 * random.randint(2, 30), 512 * random.choice([0, 0, 8, 64])))
    return [Shape(name, block, random.randint(1, 20_000), registers, lds) for name, block, registers, lds in kernels * 10]


def write_kernel_trace(path: pathlib.Path, kinds: list[Shape]) -> None:
    now = 2_365_470_648_094_008
    with path.open("w") as file:
        file.write(",".join(f'"{heading}"' for heading in TRACE_HEADINGS) + "\n")
        for number, (name, block, grid, vgprs, lds) in enumerate(random.choices(kinds, k=LAUNCHES), 1):
            start, now = now, now + random.randint(2_000, 900_000)
            file.write(f'"KERNEL_DISPATCH","Agent 2",1,0,41873,{number},11,"{name}",{number},{start},{now},'
                       f"{lds},0,{vgprs},0,32,{block},1,1,{grid * block},1,1\n")


def event(category: str, name: str, now: float, args: str) -> str:
    return (f'  {{\n    "ph": "X", "cat": "{category}", "name": "{name}", "pid": 41873, "tid": 41873,\n'
            f'    "ts": {now:.3f}, "dur": {random.uniform(2, 900):.3f},\n    "args": {{\n      {args}\n    }}\n  }},\n')


def write_pytorch_trace(path: pathlib.Path, kinds: list[Shape], is_rocm: bool, operators_per_launch: int) -> None:
    device = ('"name": "AMD Instinct MI300X", "computeMajor": 9, "computeMinor": 4, "numSms": 304' if is_rocm else
              '"name": "NVIDIA H100 80GB HBM3", "computeMajor": 9, "computeMinor": 0, "numSms": 132')
    with path.open("w") as file:
        written = file.write(f'{{\n  "deviceProperties": [{{"id": 0, {device}}}],\n  "traceEvents": [\n')
        number = 0
        while written < TRACE_BYTES:
            number += 1
            name, block, grid, registers, lds = random.choice(kinds)
            now = 1_419_247_332_972.313 + 1000 * number
            link = f'"External id": {number}, "correlation": {number}'
            extent = f'"grid": [{grid}, 1, 1], "block": [{block}, 1, 1]'
            events = [event("cpu_op", "aten::addmm", now, f'"External id": {number}, "Input type": ["float", "float", "Scalar"], '
                            f'"Input Dims": [[{grid}, 512], [512, 2048], []], "Ev Idx": {number}')] * operators_per_launch
            if is_rocm:
                events += [event("cuda_runtime", "hipLaunchKernel", now, f'{link}, "kernel": "{name}", {extent}, "shared memory": {lds}'),
                           event("kernel", name, now, f'{link}, "device": 2, "stream": 0, "kind": "Dispatch Kernel", {extent}')]
            else:
                events += [event("cuda_runtime", "cudaLaunchKernel", now, f'{link}, "cbid": 211'),
                           event("kernel", name, now, f'{link}, "queued": 0, "device": 0, "context": 1, "stream": 7, '
                                 f'"registers per thread": {registers}, "shared memory": {lds}, "blocks per SM": {grid / 132:.6f}, '
                                 f'{extent}, "est. achieved occupancy %": 50')]
            written += file.write("".join(events))
        file.write('  {"ph": "i", "name": "Record Window End"}\n  ]\n}\n')


def main(folder_name: str, seed: str = "1") -> None:
    random.seed(seed)
    folder = pathlib.Path(folder_name)
    (folder / "agent_info.csv").write_text(
        "Logical_Node_Id,Agent_Type,Cu_Count,Name,Product_Name\n2,GPU,304,gfx942,AMD Instinct MI300X\n")
    write_kernel_trace(folder / "short_names.csv", shapes(200, [0]))
    write_kernel_trace(folder / "long_names.csv", shapes(5000, range(16)))
    write_pytorch_trace(folder / "cuda.json", shapes(2000, range(16)), is_rocm=False, operators_per_launch=8)
    write_pytorch_trace(folder / "rocm_gpu_only.json", shapes(2000, range(4)), is_rocm=True, operators_per_launch=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
