import csv
import io
import unittest

from common import BUILD, H100_FULL, KERNELS, Case
from test_publish import check_schema


class Settings(Case):
    def test_named_barriers(self):
        # The case of NVIDIA's Fuser PR 363.
        question = "predict --target sm_90 --block 64 --vgprs 24 --barriers 16"
        answer = self.json(question)
        self.assertEqual((answer["blocks_per_cu"], answer["limiters"], answer["barriers"]), (4, ["barriers"], 16))
        self.assertIn("has not been measured", answer["uncertain"][0])
        self.assertIn("Limited by named barriers.", self.call(question).stdout)
        self.assertIn("Limited by blocks.", self.call("predict --target sm_90 --block 32 --barriers 1").stdout)
        self.assertEqual([rung["blocks_per_cu"] for rung in self.json(question, "--limits")["limits"]], [4, 3, 2, 1])

    def test_carveout(self):
        # A quarter of 164 KiB is raised to 64 KiB, and a block takes 9.
        answer = self.json("predict --target sm_80 --block 128 --vgprs 32 --lds 8K --carveout 25")
        self.assertEqual((answer["blocks_per_cu"], answer["limiters"], answer["carveout"]), (7, ["lds"], 25))
        self.assertEqual(self.json("predict --target sm_80 --block 128 --lds 7K --carveout 0")["blocks_per_cu"], 1)
        self.assertNotIn("carveout", self.json("predict --target sm_80 --block 128"))
        self.assertIn("assumes the largest carve-out", self.call("predict --target sm_80 --block 128 --lds 8K").stdout)

    def test_targets_without_them(self):
        for options in ("predict --target gfx942 --barriers 2", "predict --target sm_61 --carveout 0",
                        "measure --device sim:mi210 --carveout 0", "measure --device sim:mi210 --barriers 1:4"):
            self.refused(options, "does not apply")
        self.refused("predict --target sm_90 --barriers 17", "from 0 to 16")
        self.refused("measure --device sim:mi210 --suite carveout", "has no points")

    def test_the_simulated_counts_are_stored_and_judged(self):
        table = self.call("measure --device sim:h100 --block 32 --lds 7K --barriers 0,16 --carveout 0,7,100 --csv -o out.json").stdout
        self.assertEqual([point["carveout"] for point in self.read("out.json")["points"]], [0, 7, 100] * 2)
        check_schema(self.read("out.json"))
        rows = csv.DictReader(io.StringIO(table))
        self.assertEqual([(row["barriers"], row["carveout"], row["blocks_per_cu_max"], row["verdict"]) for row in rows],
                         [("", "0", "1", "exact"), ("", "7", "2", "exact"), ("", "100", "28", "exact"),
                          ("16", "0", "1", "exact"), ("16", "7", "2", "exact"), ("16", "100", "4", "exact")])

    def test_suites_agree_with_the_model_and_leave_the_fit_alone(self):
        for device in ("t4", "a100", "rtx5090"):
            for suite in ("barriers", "carveout"):
                self.call(f"measure --device sim:{device} --suite {suite} -o {suite}.json")
                self.call(f"validate {suite}.json --strict")
                self.call(f"report {suite}.json -o {suite}.html")
        self.assertIn("against named barriers", (self.folder / "barriers.html").read_text())
        self.assertIn("against carve-out", (self.folder / "carveout.html").read_text())
        self.call("measure --device sim:t4 --block 32,64 --lds 0,9K --carveout 0 -o only.json")
        self.call("characterise --from only.json", status=2)

    def test_csv_has_their_columns_only_when_a_point_needs_them(self):
        self.assertEqual(self.call("validate", H100_FULL, "--template -").stdout.partition("\n")[0],
                         "block,streams,vgprs,agprs,sgprs,lds,wave_size,cu_mode,blocks_per_cu")
        self.call("measure --device sim:h100 --block 32 --barriers 0,16 -o out.json")
        for table, answered in [("block,barriers,blocks_per_cu\n32,,32\n32,16,4\n", 2), ("block,blocks_per_cu\n32,32\n", 1)]:
            self.write("mine.csv", table)
            score, = self.json("validate out.json --predictions mine.csv --strict")["scores"]
            self.assertEqual((score["answered"], score["exact"]), (answered, answered))

    def test_benchmark_names(self):
        names = self.call("--device=sim:h100 --suite full --benchmark_list_tests", program=BUILD / "bin" / "residency-bench").stdout
        self.assertIn("/block:32/streams:1/lds:7168/carveout:0", names)
        self.assertIn("/block:64/streams:1/barriers:16", names)

    @unittest.skipUnless((KERNELS / "sm_90.cubin").exists(), "needs the CUDA back end")
    def test_each_probe_takes_the_barriers_that_it_is_named_for(self):
        probes = self.json("inspect --kernel census<24,.0,.0,.[1-9]", KERNELS / "sm_90.cubin")["kernels"]
        self.assertCountEqual([(probe["name"].split(", ")[3].split(">")[0], probe["barriers"], probe["vgprs"], probe["scratch"])
                               for probe in probes], [(str(count), count, 24, 0) for count in range(1, 17)])
