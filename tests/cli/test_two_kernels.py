"""--beside. Expected blocks are worked out by hand from the constants in docs/model.md."""
import collections
import csv
import io
import os
import unittest

from common import Case, kernel_source, needs_clang_22, needs_probes, stand_in
from test_publish import check_schema

LARGE_LDS = "--block 256 --lds 40K"
SMALL_SECOND = "--beside block=256,lds=12K"


def span(distribution):
    return distribution["min"], distribution["max"]


class Measuring(Case):
    def point(self, options, device="sim:mi300x", **how):
        point, = self.json(f"measure --device {device} {options}", **how)["points"]
        return point

    def test_40_kib_leave_room_for_two_of_12(self):
        point = self.point(f"{LARGE_LDS} {SMALL_SECOND}")
        second = point["beside"]
        self.assertEqual((point["blocks"], span(point["blocks_per_cu"]), point["saturated"]), (304, (1, 1), True))
        self.assertEqual((second["lds"], second["blocks"], span(second["blocks_per_cu"]), second["cus_with_both"]),
                         (12288, 608, (2, 2), 304))
        self.assertNotIn("runtime_blocks_per_cu", point)

    def test_a_grid_leaves_some_cus_to_the_second_alone(self):
        point = self.point(f"{LARGE_LDS} {SMALL_SECOND} --grid 64")
        second = point["beside"]
        self.assertEqual((point["saturated"], second["mixes"], second["cus_with_both"]), (False, [[0, 5, 240], [1, 2, 64]], 64))
        self.assertEqual(collections.Counter(zip(point["blocks_by_cu"], second["blocks_by_cu"], strict=True)), {(0, 5): 240, (1, 2): 64})
        self.assertIn(" 1+2 ", self.call(f"measure --device sim:mi300x {LARGE_LDS} {SMALL_SECOND} --grid 64 --raw").stdout)

    def test_a_grid_that_does_not_fit_is_cut_to_what_does(self):
        self.assertEqual(self.point(f"{LARGE_LDS} {SMALL_SECOND} --grid 5000")["beside"]["mixes"], [[1, 2, 304]])

    def test_no_room_is_a_count_of_none(self):
        second = self.point("--block 256 --beside block=64")["beside"]
        self.assertEqual((second["blocks"], second["mixes"], second["cus_with_both"]), (0, [[8, 0, 304]], 0))

    def test_gaps_are_reused_but_only_by_waves_that_fit_in_one(self):
        # Four blocks fill each SIMD's 512 registers, and every second wave then leaves 64.
        points = self.json("measure --device sim:mi210 --block 512 --vgprs 64 --beside vgprs=64,128,departed=0,4")["points"]
        self.assertEqual([(point["waves"], point["beside"]["blocks_per_cu"]["max"]) for point in points],
                         [(3328, 0), (3328, 0), (1664, 4), (1664, 0)])

    def test_a_shared_queue_gives_no_number(self):
        self.write("one.json", {"name": "one", "cus": 2, "hardware_queues": 1,
                                "architecture": {"wave_size": 64, "simds_per_cu": 4, "waves_per_simd": 8}})
        for window in ("", "--window 2"):
            point = self.point(f"--grid 1 --beside block=64 {window}", "sim:one.json")
            self.assertEqual((point["status"], point["waves"]), ("unavailable", None))
            self.assertIn("share a hardware queue", point["reason"])
            self.assertNotIn("blocks", point["beside"])

    def test_the_kernel_that_cannot_launch_is_named_and_judges_nothing(self):
        self.call("measure --device sim:mi210 --block 64 --beside block=1024,vgprs=256 -o out.json")
        point, = self.read("out.json")["points"]
        self.assertEqual((point["status"], point["reason"].partition(":")[0]), ("unlaunchable", "the second kernel"))
        self.assertEqual(self.json("validate out.json")["scores"][0]["answered"], 0)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_the_cpu_gives_the_second_its_other_workers(self):
        result = self.json("measure --device cpu --grid 1 --beside block=64")
        self.assertEqual((result["points"][0]["blocks"], result["points"][0]["beside"]["blocks"]), (1, result["device"]["cus"] - 1))

    def test_bad_input(self):
        for options, message in [
                ("--beside 256", "takes KEY=VALUE"), ("--beside size=4", "The keys are block, vgprs"),
                ("--beside lds=1,shared=2", "lds twice"),
                ("--beside lds=lots", "lds in --beside takes whole numbers"), ("--beside kernel=k", "like="),
                ("--beside block=64 --streams 2", "--streams"), ("--beside block=64 --probe counter", "needs the census"),
                ("--block 256 --beside departed=4", "leaves no wave"), ("--beside barriers=2", "does not apply"),
                ("--block 1:1024 --beside lds=0:64K", "the limit is 1000000")]:
            self.refused(f"measure --device sim:mi210 {options}", message)

    @needs_probes("gfx90a")
    def test_through_hip(self):
        self.assertEqual(self.point(f"{LARGE_LDS} {SMALL_SECOND}", "0", env=stand_in())["beside"]["mixes"], [[1, 2, 104]])
        self.assertIn("share a hardware queue", self.point(SMALL_SECOND, "0", env=stand_in(GPU_MAX_HW_QUEUES="1"))["reason"])
        self.call("measure --suite sharing -o out.json", env=stand_in())
        self.call("validate out.json --strict")

    @needs_probes("gfx90a")
    def test_a_further_point_is_two_launches_of_each_kernel_and_one_copy(self):
        def calls(sizes):
            self.call(f"measure {LARGE_LDS} --beside lds={sizes}", env=stand_in(FAKE_HIP_LOG="log"))
            return collections.Counter(line.split()[0] for line in (self.folder / "log").read_text().splitlines())
        more = calls("12K,8K") - calls("12K")
        self.assertEqual((more["hipModuleLaunchKernel"], more["hipMemcpyDtoHAsync"]), (4, 1))

    @needs_clang_22
    def test_both_kernels_from_a_binary(self):
        self.compile(kernel_source("gemm", 256, vgprs=200, lds=40960) + kernel_source("gather", 256, vgprs=104), "k.hsaco", "gfx90a")
        pair = "--like k.hsaco --kernel gemm --beside like=k.hsaco,kernel=gather"
        self.assertEqual(self.point(pair, "sim:mi210")["beside"]["mixes"], [[1, 2, 104]])  # (512 - 264) / 104: clang pads the first.
        self.assertEqual(self.json(f"predict --target gfx90a {pair}")["beside"]["blocks_per_cu"], 2)
        self.refused("measure --device sim:mi210 --beside like=k.hsaco,kernel=gather -o k.hsaco", "k.hsaco")


class Results(Case):
    def test_the_suite_is_stored_judged_and_plotted(self):
        for device in ("mi100", "rx7900xtx", "h100"):
            self.call(f"measure --device sim:{device} --suite sharing -o {device}.json")
            scores = self.json(f"validate {device}.json --strict")["scores"]
            self.assertGreater(scores[0]["exact"], 100)
            self.assertEqual({score["answered"] for score in scores[1:]}, {0})
        check_schema(self.read("h100.json"))
        self.call("report mi100.json -o page.html")
        self.assertIn("the second kernel&#39;s VGPRs", (self.folder / "page.html").read_text())
        self.assertEqual(self.call("validate mi100.json --template -").stdout.count("\n"), 1)

    def test_a_device_that_differs_refutes_the_model(self):
        self.write("small.json", {"name": "small", "target": "gfx90a", "cus": 2, "architecture": {
            "wave_size": 64, "simds_per_cu": 4, "waves_per_simd": 8, "lds_per_cu": 57344}})
        self.call(f"measure --device sim:small.json {LARGE_LDS} {SMALL_SECOND} -o small-result.json")
        miss, = self.json("validate small-result.json --calculator model --strict", status=1)["disagreements"]
        self.assertEqual((miss["beside"]["lds"], miss["waves"], miss["predicted_waves"], miss["verdict"]), (12288, 8, 16, "wrong"))

    def test_csv_compare_and_resume(self):
        row, = csv.DictReader(io.StringIO(self.call(f"measure --device sim:mi210 {LARGE_LDS} {SMALL_SECOND} --csv -o a.json").stdout))
        self.assertEqual([row[key] for key in ("blocks", "beside_lds", "beside_blocks", "beside_model_blocks_per_cu", "verdict")],
                         ["104", "12288", "208", "2", "exact"])
        changed = self.read("a.json")
        changed["points"][0]["beside"].update(waves=416, blocks=104, mixes=[[1, 1, 104]])
        self.call("compare a.json --strict", self.write("b.json", changed), status=1)
        changed["points"][0]["beside"]["blocks"] = 7
        self.refused(f"characterise --from {self.write('c.json', changed)}", "its second kernel")

        self.write("d.json", {**self.read("a.json"), "complete": False, "points": [], "pending": self.read("a.json")["points"]})
        self.call("measure --resume d.json")
        self.assertEqual(self.read("d.json")["points"], self.read("a.json")["points"])


class Predicting(Case):
    def beside(self, options, target="mi300x"):
        return self.json(f"predict --target {target} {options}")["beside"]

    def test_the_answer(self):
        answer = self.beside(f"{LARGE_LDS} {SMALL_SECOND}")
        self.assertEqual((answer["first_blocks_per_cu"], answer["blocks_per_cu"], answer["limiters"], answer["blocks_per_cu_by_first"]),
                         (1, 2, ["lds"], [5, 2]))
        self.assertIn("has not been measured", answer["uncertain"][-1])

    def test_what_to_shed_is_just_enough(self):
        # Two waves of 256 fill a SIMD. 64 more need (512 - 64) / 2, and two blocks of 24 KiB leave 16.
        second = "--beside vgprs=64,lds=16K --grid 608"
        step = self.beside(f"--block 256 --vgprs 256 --lds 30K {second}")["next_step"]
        self.assertEqual(step, {"blocks_per_cu": 1, "shed": {"vgprs": 32, "lds": 6144}, "first_blocks_per_cu": 1})
        for first, blocks in [("--vgprs 224 --lds 24576", 1), ("--vgprs 225 --lds 24576", 0), ("--vgprs 224 --lds 24577", 0)]:
            self.assertEqual(self.beside(f"--block 256 {first} {second}")["blocks_per_cu"], blocks)
        self.assertEqual(self.beside("--block 256 --vgprs 256 --agprs 256 --beside vgprs=64")
                         ["next_step"]["shed"], {"vgprs": 64})

    def test_slots_cannot_be_shed(self):
        self.assertEqual(self.beside("--block 256 --beside block=512")["next_step"],
                         {"blocks_per_cu": 1, "shed": None, "first_blocks_per_cu": 6})
        self.assertIn("hold the first to 6 blocks per CU", self.call("predict --target mi300x --block 256 --beside block=512").stdout)

    def test_one_wave_blocks_take_no_barrier_on_amd(self):
        for second, target, blocks in [(64, "gfx908", 8), (128, "gfx908", 0), (32, "sm_90", 0)]:
            first = 128 if target == "gfx908" else 32
            self.assertEqual(self.beside(f"--block {first} --beside block={second}", target)["blocks_per_cu"], blocks)

    def test_refusals(self):
        for options, message in [("--target gfx942 --grid 8 --beside block=64", "needs a device"),
                                 ("--target mi210 --grid 8", "needs --beside"),
                                 ("--target mi210 --beside block=64 --calculator hip-6", "no answer for two kernels"),
                                 ("--target gfx1100 --beside agprs=4", "in --beside: gfx1100 has no AGPRs"),
                                 ("--target mi210 --block 64:256 --beside block=64", "not a range")]:
            self.refused(f"predict {options}", message)
