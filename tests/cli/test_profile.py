"""What `profile` concludes. The expected figures are worked by hand, or are other people's."""
import csv
import gzip
import json
import re

import profiles
from common import CASES, SOURCE, Case, kernel_source, needs_hip
from profiles import Launch


def figures(name):
    with open(SOURCE / "tests" / "figures" / name) as file:
        return list(csv.DictReader(file))


class ProfileCase(Case):
    def from_json(self, launches, gpu="mi300x", *options):
        return self.json("profile", self.write("results.json", profiles.rocprofv3_json(launches, gpu)), *options)

    def from_csv(self, launches, gpu="mi300x", *options):
        self.write("agent_info.csv", profiles.agent_info(gpu))
        return self.json("profile", self.write("kernel_trace.csv", profiles.kernel_trace(launches)), *options)

    def assert_has(self, kernel, **expected):
        self.assertEqual({key: kernel[key] for key in expected}, expected)


class OutsideFigures(ProfileCase):
    def test_pytorch_s_own_estimates_on_an_h100(self):
        rows = [{key: int(value) for key, value in row.items()} for row in figures("pytorch-h100-estimates.csv")]
        launches = [Launch(str(index), row["grid"], row["block"], row["registers"], static_lds=row["shared"])
                    for index, row in enumerate(rows)]
        kernels = self.json("profile", self.write("trace.json", profiles.cuda_trace(launches)))["kernels"]
        self.assertEqual(len(kernels), len(rows))
        for kernel in kernels:
            row = rows[int(kernel["name"])]
            if row["shared"] > 48 * 1024:
                # PyTorch does not know that the kernel opted in to more, and says 0 of a kernel that ran.
                self.assertEqual((row["percent"], kernel["launchable"]), (0, True))
            else:
                self.assertAlmostEqual(100 * min(1, kernel["fill"]) * kernel["waves_per_cu"] / 64, row["percent"], delta=0.501, msg=row)

    def test_no_recorded_mean_is_above_the_ceiling(self):
        for target, gpu, cus_per_unit in [("gfx908", "mi100", 1), ("gfx950", "mi350x", 1), ("gfx1151", "8060s", 2)]:
            rows = [row for row in figures("profiler-means.csv") if row["target"] == target]
            launches = [Launch(row["mean_waves"], block=int(row["block"]), vgprs=int(row["vgprs"]), agprs=int(row["agprs"]),
                               sgprs=int(row["sgprs"]), static_lds=int(row["lds"]),
                               counters={"MeanOccupancyPerCU": float(row["mean_waves"]) / cus_per_unit}) for row in rows]
            kernels = self.from_json(launches, gpu)["kernels"]
            self.assertEqual(len(kernels), len(rows))
            for kernel in kernels:
                self.assertAlmostEqual(kernel["achieved_waves_per_cu"], float(kernel["name"]))
                self.assertLessEqual(float(kernel["name"]), kernel["waves_per_cu"])
                self.assertFalse(kernel["above_ceiling"])


class Counters(ProfileCase):
    def test_each_formula_in_each_format(self):
        for gpu, counters, waves in [
                # Dispatch 163 of rocprofiler-compute's mixbench run had 3951 waves on 120 CUs.
                ("mi100", {"GRBM_GUI_ACTIVE": 1000, "SQ_LEVEL_WAVES": 0, "SQ_ACCUM_PREV_HIRES": 3_951_000}, 32.925),
                ("mi300x", {"GRBM_GUI_ACTIVE": 8000, "SQ_WAVE_CYCLES": 304 * 1000 * 6}, 24),
                ("8060s", {"GRBM_GUI_ACTIVE": 1000, "SQ_WAVE_CYCLES": 20 * 1000 * 50}, 50),
                ("8060s", {"OccupancyPercent": 41.2}, 26.368), ("mi300x", {"MeanOccupancyPerActiveCU": 7.5}, 30)]:
            launches = [Launch(counters=counters), Launch("other")]
            self.write("agent_info.csv", profiles.agent_info(gpu))
            (self.folder / "db").unlink(missing_ok=True)
            for path in (self.write("csv", profiles.counter_collection(launches)),
                         self.write("json", profiles.rocprofv3_json(launches, gpu)),
                         profiles.write_rocpd(self.folder / "db", launches, gpu)):
                with self.subTest(path.name, counters=counters):
                    counted, other = self.json("profile", path)["kernels"]
                    self.assertAlmostEqual(counted["achieved_waves_per_cu"], waves)
                    self.assertIsNone(other["achieved_waves_per_cu"])

    def test_one_launch_above_the_ceiling_is_flagged(self):
        answer = self.from_json([Launch(vgprs=128, ns=ns, counters={"MeanOccupancyPerCU": mean}) for ns, mean in [(1000, 20), (3000, 8)]])
        self.assert_has(answer["kernels"][0], waves_per_cu=16, achieved_waves_per_cu=11, highest_achieved_waves_per_cu=20,
                        above_ceiling=True)
        self.assertIn("above the ceiling in row 1", self.call("profile results.json").stdout)


class Summary(ProfileCase):
    LAUNCHES = (Launch("small", grid=64, vgprs=256, ns=40_000), Launch("heavy", grid=91_200, vgprs=136, ns=30_000),
                Launch("tiled", grid=609, static_lds=32768, ns=20_000), Launch("light", grid=24_320, ns=10_000))

    def test_shares_fill_and_last_round(self):
        answer = self.from_json(self.LAUNCHES)
        self.assertEqual({name: bound["share"] for name, bound in answer["bound_by"].items()},
                         {"grid": 0.4, "vgprs": 0.3, "lds": 0.2, "slots": 0.1})
        for kernel, fill, loss in zip(answer["kernels"], [64 / 608, 100, 609 / 608, 10], [544 / 608, 0, 607 / 1216, 0], strict=True):
            self.assertAlmostEqual(kernel["fill"], fill)
            self.assertAlmostEqual(kernel["last_round_loss"], loss)

    def test_a_row_has_the_answer_of_predict(self):
        predicted = self.json("predict --target gfx942 --block 256 --vgprs 136 --sgprs 32")
        kernel = self.from_json(self.LAUNCHES)["kernels"][1]
        self.assert_has(kernel, **{key: predicted[key] for key in ("blocks_per_cu", "waves_per_simd", "limiters", "next_step", "unit")})

    def test_what_matters_comes_first(self):
        answer = self.from_json([*self.LAUNCHES, Launch("brief", grid=1, ns=500), Launch("ncclDevKernel_Generic", grid=8, ns=90_000)])
        self.assertEqual([(each["name"], each["change"]) for each in answer["advice"]],
                         [("small", "larger grid"), ("tiled", "whole rounds"), ("heavy", "fewer resources")])
        text = " ".join(self.call("profile results.json").stdout.split())
        places = [text.index(words) for words in ("share of GPU time", "64 blocks where 608 fit, so it needs a larger grid",
                                                  "cut 8 VGPRs to reach 4 waves", "not always faster", "limiter")]
        self.assertEqual(places, sorted(places))

    def test_one_queue_cannot_fill_an_mi100(self):
        self.assert_has(self.from_json([Launch(vgprs=8, agprs=8)], "mi100")["kernels"][0], blocks_per_cu=10,
                        device_blocks=4096 // 4, agprs=0)

    def test_picking_kernels(self):
        self.assertEqual([kernel["share"] for kernel in self.from_json(self.LAUNCHES, "mi300x", "--kernel heavy|light")["kernels"]],
                         [0.75, 0.25])
        self.refused("profile results.json --kernel haevy", "Did you mean 'heavy'?")

    def test_names_stay_text(self):
        name = '=cmd|"<script>alert(1)</script>\x1b[2J'
        self.from_json([Launch(name, grid=1)])
        row, = csv.DictReader(self.call("profile results.json --csv -o page.html").stdout.splitlines())
        self.assert_has(row, name="'" + name.replace("\x1b", "\\u001b"), grid="1", blocks_per_cu="8", limiters="waves", next_step="")
        page = (self.folder / "page.html").read_text()
        self.assertIn("alert(1)", page)
        self.assertNotRegex(page, "<script|https?:")
        self.assertNotIn("\x1b", self.call("profile results.json").stdout)

    def test_the_page_replaces_no_profile(self):
        self.write("trace.html", profiles.cuda_trace([Launch()]))
        self.refused("profile trace.html -o trace.html", "trace.html")
        self.refused("profile . -o out.json", "must end in .html")
        for _ in range(2):
            self.call("profile . -o page.html")


class Traps(ProfileCase):
    def test_dynamic_lds_is_missing_only_from_the_csv(self):
        launches = [Launch(dynamic_lds=32768), Launch("tiny", grid=10, ns=1)]
        self.assert_has(self.from_json(launches)["kernels"][0], blocks_per_cu=2, assumed=[], settled=True)
        answer = self.from_csv(launches)
        self.assert_has(answer["kernels"][0], blocks_per_cu_bounds={"min": 1, "max": 8}, assumed=["lds"], settled=False)
        self.assert_has(answer["kernels"][1], bound_by="grid", settled=True)
        self.assertGreater(answer["bound_by"]["slots"]["assumed"], 0.99)
        self.assertRegex(self.call("profile kernel_trace.csv").stdout, "(?s)<=32.*leaves out dynamic LDS")

    def test_gfx950_s_vgprs(self):
        def first(*others):
            return self.from_json([Launch(vgprs=96, ns=99_999), *others], "mi350x")["kernels"][0]
        self.assert_has(first(), vgprs=192, blocks_per_cu=2, blocks_per_cu_bounds={"min": 2, "max": 5}, assumed=["vgprs"])
        self.assert_has(first(Launch("no whole count is 12", vgprs=12)), vgprs=192, blocks_per_cu_bounds={"min": 2, "max": 2}, assumed=[])
        self.assert_has(first(Launch("the fault hides AGPRs", vgprs=12, agprs=4)), vgprs=96, blocks_per_cu=5, assumed=[])
        self.assert_has(self.from_json([Launch(vgprs=160)], "mi350x")["kernels"][0], vgprs=256, agprs=64)
        self.assert_has(self.from_json([Launch(vgprs=128, block=1024)], "mi350x")["kernels"][0], vgprs=128, assumed=[])

    def test_the_first_rocprof_halved_gfx90a_s(self):
        self.write("results.csv", profiles.rocprof_v1([Launch(vgprs=52)], has_one_vgpr_count=True))
        self.assertEqual([self.json(f"profile results.csv --target {gpu}")["kernels"][0]["vgprs"] for gpu in ("mi210", "mi100")], [104, 52])

    def test_agprs_that_are_missing_or_spoiled(self):
        self.write("old.csv", profiles.kernel_trace([Launch()]).replace("Accum_VGPR_Count", "Other"))
        self.assertIn("agprs", self.json("profile old.csv --target mi210")["kernels"][0]["assumed"])
        self.assert_has(self.from_json([Launch(agprs=2**32 - 96)])["kernels"][0], assumed=["agprs"],
                        blocks_per_cu_bounds={"min": 1, "max": 8})

    def test_rounded_lds_on_gfx950(self):
        # 32000 bytes are 25 granules, of which 128 fit. The 32256 that are printed would be 26.
        self.write("results.csv", profiles.rocprof_v2([Launch(agprs=8, static_lds=32000)]))
        self.assert_has(self.json("profile results.csv --target mi350x")["kernels"][0], blocks_per_cu_bounds={"min": 4, "max": 5},
                        assumed=["lds"])

    def test_rdna(self):
        wave32, wave64 = self.from_json([Launch(sgprs=128, vgprs=192), Launch("wave64", sgprs=128, vgprs=12)], "8060s")["kernels"]
        self.assert_has(wave32, unit="WGP", sgprs=0, waves_per_cu=32, device_blocks=80, assumed=["wave_size", "cu_mode"])
        self.assertEqual(wave64["wave_size"], 64)

    def test_pytorch_on_rocm_has_no_registers(self):
        self.write("trace.json", profiles.rocm_trace([Launch(ns=6000), Launch("few", grid=100, ns=3000),
                                                      Launch("full", dynamic_lds=65536, ns=1000)]))
        answer = self.json("profile trace.json")
        self.assertEqual([kernel["bound_by"] for kernel in answer["kernels"]], ["unknown", "grid", "lds"])
        self.assert_has(answer["kernels"][0], vgprs=None, blocks_per_cu_bounds={"min": 1, "max": 8}, last_round_loss=None,
                        assumed=["vgprs", "lds"])
        self.assertIn("100 blocks where at least 304 fit", answer["advice"][0]["text"])

    def test_a_launch_that_the_model_rules_out_is_shown(self):
        for launch in (Launch(static_lds=100_000), Launch(vgprs=600)):
            kernel, = self.from_json([launch])["kernels"]
            self.assert_has(kernel, bound_by="unknown", fill=None)
            self.assertIn("Check the target", kernel["notes"][0])


@needs_hip
class Binaries(ProfileCase):
    def test_they_settle_gfx950_s_vgprs_and_the_lds(self):
        self.compile(kernel_source("heavy", 256, vgprs=190, lds=1000), "k.co", "gfx950")
        for printed in (96, 192):
            kernel, = self.from_csv([Launch("heavy()", vgprs=printed, static_lds=1000)], "mi350x", "--binaries k.co")["kernels"]
            self.assert_has(kernel, vgprs=190, lds=1000, blocks_per_cu_bounds={"min": 2, "max": 2}, assumed=[], from_binary=True)

    def test_another_build_is_not_used(self):
        self.compile(kernel_source("heavy", 256, vgprs=190), "k.co", "gfx942")
        answer = self.from_csv([Launch("_Z5heavyv.kd", vgprs=64), Launch("absent")], "mi300x", "--binaries k.co")
        self.assertEqual([kernel["from_binary"] for kernel in answer["kernels"]], [False, False])
        self.assertRegex(" ".join(answer["missing"]), "another build.*no kernel of that name")
        self.refused("profile kernel_trace.csv --binaries absent.co", "absent.co")

    def test_they_give_rdna_s_mode(self):
        self.compile(kernel_source("heavy", 256, vgprs=96), "k.co", "gfx1151", "-mcumode -mwavefrontsize64")
        kernel, = self.from_csv([Launch("heavy()", vgprs=96, sgprs=128)], "8060s", "--binaries k.co")["kernels"]
        self.assert_has(kernel, unit="CU", wave_size=64, waves_per_simd=8, device_blocks=40 * 4, assumed=[])

    def test_a_cubin_adds_its_named_barriers(self):
        path = CASES / "nvidia" / "sm_90.cubin"
        compiled = max(self.json("inspect", path)["kernels"], key=lambda kernel: kernel["barriers"])
        self.assertGreater(compiled["barriers"], 2)  # Fewer would not get below the cap of 32 blocks.
        self.write("trace.json", profiles.cuda_trace([Launch(compiled["name"], block=32, vgprs=compiled["vgprs"])]))
        self.assertEqual(self.json("profile trace.json")["kernels"][0]["blocks_per_cu"], 32)
        self.assert_has(self.json("profile trace.json --binaries", path)["kernels"][0], blocks_per_cu=64 // compiled["barriers"])

    def test_the_commands_in_the_manual(self):
        self.compile(kernel_source("heavy", 256, vgprs=30), "libkernels.so", "gfx942")
        profiles.write_rocpd(self.folder / "rocprof-output/node/1_results.db", [Launch("attn")], "mi300x")
        self.write("trace.json.gz", gzip.compress(json.dumps(profiles.rocm_trace([Launch("heavy()")])).encode()))
        self.write("kernel_trace.csv", profiles.kernel_trace([Launch()]))
        commands = re.findall(r"^residency (profile [^#>\n]*)", (SOURCE / "docs" / "profiles.md").read_text(), re.M)
        self.assertGreater(len(commands), 3)
        for command in commands:
            self.call(command)

    def test_a_triton_cache(self):
        for folder, vgprs, shared in [("a", 100, 8192), ("b", 200, 8192), ("c", 100, 32768)]:
            self.write(f"cache/{folder}/attn.json", {"name": "attn", "num_warps": 4, "shared": shared})
            self.compile('extern "C" ' + kernel_source("attn", 256, vgprs=vgprs), f"cache/{folder}/attn.hsaco", "gfx942")
        self.write("trace.json", profiles.rocm_trace([Launch("attn", dynamic_lds=32768, ns=2), Launch("attn", dynamic_lds=8192, ns=1)]))
        one, either = self.json("profile trace.json --binaries cache")["kernels"]
        self.assert_has(one, vgprs=100, lds=32768, bound_by="lds", assumed=[])
        self.assert_has(either, blocks_per_cu_bounds={"min": 2, "max": 4}, settled=False)
        kernel, = self.from_csv([Launch("attn", vgprs=200)], "mi300x", "--binaries cache")["kernels"]
        self.assert_has(kernel, lds=8192, blocks_per_cu=2, assumed=[])
