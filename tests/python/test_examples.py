"""The examples in examples/, the docstrings and docs/python.md."""
import doctest
import importlib
import pkgutil
import re
import shutil
import sys

import prune_configs
import score_calculator
from common import CASES, SOURCE, Case, kernel_source
from prune_configs import Tile

import residency


class Examples(Case):
    def test_the_ten_line_calculator(self):
        score_calculator.test_against_hardware()
        self.assertGreater(residency.score(score_calculator.blocks_per_sm).exact, 9000)
        self.assertRegex(self.call(SOURCE / "examples" / "score_calculator.py", program=sys.executable).stdout, r"blocks_per_sm +\d{4}")

    def test_it_fails_without_the_driver_s_kibibyte(self):
        source = (SOURCE / "examples" / "score_calculator.py").read_text()
        mistaken = {"__name__": "mistaken"}
        exec(source.replace("(shared + 1024)", "max(1, shared)"), mistaken)
        self.assertRaisesRegex(AssertionError, "too high .*shared memory", mistaken["test_against_hardware"])

    def test_pruning(self):
        # On gfx942 a SIMD has 512 VGPRs, and a CU 64 KiB of LDS.
        resources = {Tile(64, 64, 4): {"vgprs": 64}, Tile(128, 128, 4): {"vgprs": 200, "agprs": 64},
                     Tile(128, 64, 4): {"vgprs": 100, "lds": 40_000}, Tile(128, 128, 8): {"vgprs": 128, "lds": 40_000}}

        def compile_to_file(tile):
            name = "{}x{}-{}.hsaco".format(*tile)
            self.compile(kernel_source("matmul", 64 * tile.num_warps, **resources[tile]), name, "gfx942")
            return name

        too_large_to_compile = Tile(256, 256, 2)
        kept = prune_configs.prune("gfx942", [*resources, too_large_to_compile], compile_to_file)
        self.assertEqual(kept, [Tile(64, 64, 4), Tile(128, 128, 8)])
        lines = self.call(SOURCE / "examples" / "prune_configs.py", self.folder, program=sys.executable).stdout
        self.assertCountEqual(re.findall(r"keep|limited by \w+", lines), ["keep", "keep", "limited by vgprs", "limited by lds"])

    def test_docstrings(self):
        shutil.copy(CASES / "nvidia" / "sm_90.cubin", "kernels.cubin")
        names = ["residency", *(f"residency.{module.name}" for module in pkgutil.iter_modules(residency.__path__))]
        self.assertEqual(sum(doctest.testmod(importlib.import_module(name)).failed for name in names), 0)
        for name in residency.__all__:
            if name.islower() and callable(getattr(residency, name)):
                self.assertIn(">>>", getattr(residency, name).__doc__, name)

    def test_the_manual(self):
        shutil.copy(CASES / "nvidia" / "sm_90.cubin", "kernels.cubin")
        examples = "\n".join(re.findall(r"```pycon\n(.*?)```", (SOURCE / "docs" / "python.md").read_text(), re.S))
        outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(examples, {}, "python.md", None, 0))
        self.assertEqual(outcome.failed, 0)
        self.assertGreater(outcome.attempted, 10)
