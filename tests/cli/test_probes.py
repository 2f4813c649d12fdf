"""Reads the built probes back with LLVM's own tools."""
import re
import unittest

from common import KERNELS, llvm, metadata_of, needs_hip

CODE_OBJECTS = sorted(KERNELS.glob("gfx*.hsaco"))
UNIFIED_AGPRS = ("gfx90a", "gfx94", "gfx95")


def device_scope_load(target):
    """What a relaxed agent-scope load is, by the memory model in LLVM's AMDGPUUsage."""
    for prefixes, bits in [(("gfx94", "gfx95"), "sc1"), (("gfx8", "gfx9", "gfx11"), "glc"), ("gfx10", "glc dlc")]:
        if target.startswith(prefixes):
            return re.compile(rf"(flat|global)_load_(dword|b32) .*(?<!sc0) {bits}$")
    return re.compile(r"(flat|global)_load_b32 .* scope:SCOPE_DEV$")


def instructions_of(path, symbol):
    """Each instruction's text, and the indices of those that can follow it."""
    rows = re.findall(r"^\s+(\S.*?)\s*// ([0-9A-F]+):[^<\n]*(?:<.*\+0x(\w+)>)?$",
                      llvm("llvm-objdump", f"--disassemble-symbols={symbol}", path), re.M)
    index_at = {int(address, 16) - int(rows[0][1], 16): index for index, (_, address, _) in enumerate(rows)}
    return [(text, ([index_at[int(offset, 16)]] if offset else []) + ([] if text.startswith(("s_branch", "s_endpgm")) else [index + 1]))
            for index, (text, _, offset) in enumerate(rows)]


def reachable(instructions, start):
    found, frontier = set(), [start]
    while frontier:
        for index in set(instructions[frontier.pop()][1]) - found:
            found.add(index)
            frontier.append(index)
    return found


@needs_hip
class Probes(unittest.TestCase):
    def test_there_are_probes_for_every_mode(self):
        self.assertTrue(CODE_OBJECTS)
        for path in KERNELS.glob("gfx1???.hsaco"):
            self.assertEqual(len(list(KERNELS.glob(f"{path.stem}*.hsaco"))), 1 if path.stem.startswith("gfx125") else 4)

    def test_each_rung_has_what_it_claims(self):
        for path in CODE_OBJECTS:
            target, wave_size = path.stem, 64 if re.match("gfx[89]|.*wave64", path.stem) else 32
            rungs = {"census": set(), "counter": set()}
            for kernel in metadata_of(path):
                if kernel["name"] == "residency_empty":
                    continue
                probe, *counts = re.search(r"(census|counter)ILi(\d+)ELi(\d+)ELi(\d+)E", kernel["name"]).groups()
                vgprs, agprs, sgprs = map(int, counts)
                if scratch := re.search(r"JLi0ELi(\d+)E", kernel["name"]):
                    self.assertEqual((kernel["private_segment_fixed_size"], kernel["vgpr_count"]), (int(scratch[1]), vgprs), target)
                    continue
                total = vgprs + agprs if target.startswith(UNIFIED_AGPRS) else max(vgprs, agprs)
                self.assertEqual((kernel["vgpr_count"], kernel.get("agpr_count", 0), kernel["sgpr_count"], kernel["wavefront_size"],
                                  kernel["private_segment_fixed_size"], kernel["group_segment_fixed_size"]),
                                 (total, agprs, sgprs, wave_size, 0, 0), (target, kernel["name"]))
                if re.match("gfx1(?!25)", target):
                    self.assertEqual(kernel["workgroup_processor_mode"], int(not target.endswith("-cu")), target)
                rungs[probe].add((vgprs, agprs, sgprs))
            self.assertEqual(rungs["census"], rungs["counter"])
            granule = 16 if target.startswith("gfx125") else 8 if wave_size == 32 or target.startswith(UNIFIED_AGPRS) else 4
            self.assertEqual(sorted({rung[0] for rung in rungs["census"]}), list(range(max(8, granule), 257, granule)), target)

    def test_the_polling_loop_keeps_its_sleep_and_its_load(self):
        for path in CODE_OBJECTS:
            symbols = re.findall(r"\S*census\S*JEE\S*ArgumentsE$", llvm("llvm-nm", "--numeric-sort", path), re.M)
            for symbol in (symbols[0], symbols[len(symbols) // 2], symbols[-1]):
                instructions = instructions_of(path, symbol)
                sleep = next(index for index, (text, _) in enumerate(instructions) if text.startswith("s_sleep"))
                loads = [index for index in reachable(instructions, sleep) if device_scope_load(path.stem).match(instructions[index][0])]
                self.assertTrue(any(sleep in reachable(instructions, load) for load in loads), (path.name, symbol))
                self.assertFalse([text for text, _ in instructions if "barrier" in text or "scratch" in text])
