"""load and inspect, beside the command line."""
import csv
import gc
import json
import math
import os

import pandas as pd
from common import CASES, NEW_GPU, SOURCE, Case

import residency

CUBIN = CASES / "nvidia" / "sm_90.cubin"


def as_in_csv(cell):
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, bool):
        return str(cell).lower()
    return cell if isinstance(cell, str) else str(int(cell))


class Load(Case):
    def assert_as_csv(self, path):
        self.call("report -o out.csv", path)
        with open("out.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        columns = residency.load(path)
        self.assertEqual([name for name in columns if name in rows[0]], list(rows[0]))
        for name in columns.keys() - {"file"}:
            cells = columns[name].astype(int) if name == "cu_mode" else columns[name]
            self.assertEqual([as_in_csv(cell) for cell in cells.tolist()], [row.get(name, "") for row in rows], name)

    def test_the_columns_are_the_csv_s(self):
        self.assert_as_csv(SOURCE / "results")

    def test_settings_modes_and_two_kernels(self):
        os.mkdir("results")
        self.call("measure --device sim:h100 --block 64 --lds 8K --barriers 0,16 --carveout 0,50 -o results/settings.json")
        self.call("measure --device sim:rx7900xtx --block 64,2048 --wave-size 64 --cu-mode -o results/modes.json")
        self.call("measure --device sim:mi210 --block 256 --lds 24K --beside block=64,2048,lds=4K -o results/pairs.json")
        self.assert_as_csv(self.folder / "results")

    def test_the_default_is_every_published_result(self):
        published = [path for path in (SOURCE / "results").glob("*/*/*/*.json") if "architecture" not in path.name]
        points = pd.DataFrame(residency.load())
        self.assertEqual({os.path.relpath(path, residency.published_results()) for path in set(points.file)},
                         {os.path.relpath(path, SOURCE / "results") for path in published})
        self.assertEqual(len(points), sum(len(json.loads(path.read_text())["points"]) for path in published))
        self.assertEqual([points[name].dtype.kind for name in ("block", "waves", "saturated")], ["i", "f", "b"])

    def test_bad_paths(self):
        self.write("broken.json", "{")
        os.mkdir("empty")
        for path in ["missing.json", "broken.json", "empty"]:
            with self.assertRaises(ValueError) as raised:
                residency.load(path)
            self.assertEqual(f"residency: {raised.exception}\n", self.call("validate", path, status=2).stderr)
        for paths in [[], "", "broken.json\0", 7, [None], b"\xff.json"]:
            with self.subTest(paths=paths), self.assertRaises(ValueError) as raised:
                residency.load(paths)
            self.assertNotIsInstance(raised.exception, UnicodeError)


class Inspect(Case):
    def test_the_kernels_are_the_command_line_s(self):
        self.write("gpu.json", NEW_GPU | {"target": "sm_90"})
        fatbin = CASES / "nvidia" / "cuda-13.0.fatbin"
        for keywords in [{}, {"block": 128, "lds": 4096}, {"target": "h100", "kernel": "^[a-m]"}, {"architecture": "gpu.json"}]:
            with self.subTest(**keywords):
                expected = self.json("inspect", CUBIN, fatbin, *(f"--{key}={value}" for key, value in keywords.items()))["kernels"]
                self.assertTrue(expected)
                self.assertEqual(residency.inspect([CUBIN, str(fatbin)], **keywords), expected)
        self.assertTrue(gc.isenabled())

    def test_a_file_that_cannot_be_read(self):
        self.write("cut.cubin", CUBIN.read_bytes()[:200])
        self.assertRaisesRegex(ValueError, "cut.cubin", residency.inspect, [CUBIN, "cut.cubin"])
        with self.assertWarnsRegex(UserWarning, "cut.cubin"):
            self.assertEqual(residency.inspect([CUBIN, "cut.cubin"], skip_problems=True), residency.inspect(CUBIN))

    def test_bad_options(self):
        for keywords, words in [({"block": 0}, "block takes"), ({"lds": 1.5}, "lds takes"), ({"kernel": "("}, "kernel"),
                                ({"target": 90}, "target takes"), ({"target": "gfx90a"}, "It has code for sm_90")]:
            with self.subTest(**keywords):
                self.assertRaisesRegex(ValueError, words, residency.inspect, CUBIN, **keywords)
