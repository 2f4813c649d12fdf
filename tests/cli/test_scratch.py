"""--scratch. Expected waves are worked out by hand from ROCr's amd_aql_queue.cpp and amd_gpu_agent.cpp."""
import unittest

from common import KERNELS, Case, needs_probes, stand_in
from test_publish import check_schema


class Scratch(Case):
    def device_waves(self, options):
        return self.json(f"predict --block 256 {options}")["device"]["waves"]

    def test_a_queue_has_32_slots_for_each_cu(self):
        # An MI100 has 120 CUs of 40 slots, in 8 engines.
        self.assertEqual([self.device_waves(f"--target mi100 --scratch 16 --streams {streams}") for streams in (1, 2)], [3840, 4800])
        self.assertIn("only 32 waves per CU", self.json("predict --target gfx908 --block 256 --scratch 16")["uncertain"][0])
        self.assertIn("only 64 waves per WGP", self.json("predict --target gfx1010 --block 256 --scratch 16")["uncertain"][0])
        for unaffected in ("mi300x", "gfx1100", "h100"):
            self.assertEqual(self.json(f"predict --target {unaffected} --block 256 --scratch 16")["uncertain"], [])

    def test_a_large_allocation_is_cut_by_whole_blocks(self):
        # On an MI210, 4 GiB hold 9.8 waves of 4 MiB for each of 104 CUs, which is two blocks of four.
        answer = self.json("predict --target mi210 --block 256 --scratch 64K")
        self.assertEqual((answer["blocks_per_cu"], answer["device"]["waves"], answer["device"]["queue_limited"]), (8, 832, True))
        self.assertIn("has not been measured", answer["uncertain"][0])
        self.assertIn("cannot launch", self.json("predict --target mi210 --block 256 --scratch 128K")["uncertain"][0])

    def test_the_simulator_and_the_judge(self):
        # 32 KiB for each thread leave 19.7 waves for each CU.
        for device, scratch, waves in [("mi100", 16, 3840), ("mi210", 32768, 16 * 104)]:
            self.call(f"measure --device sim:{device} --block 256 --scratch {scratch} -o out.json")
            point, = self.read("out.json")["points"]
            self.assertEqual((point["scratch"], point["waves"]), (scratch, waves))
            self.assertEqual(self.json("validate out.json --strict")["scores"][0]["lower_bound"], 1)
        check_schema(self.read("out.json"))
        self.call("measure --device sim:mi100 --suite scratch -o suite.json")
        self.call("report suite.json --svg plots")
        self.assertTrue((self.folder / "plots/scratch.svg").exists())

    def test_the_memory_of_a_point_is_bounded(self):
        for options, reason in [("sim:mi300x --scratch 16K", "9.5 GiB on this device"), ("sim:h100 --scratch 64K", "a point may take 8"),
                                ("sim:rx7900xtx --block 1024 --scratch 64K", "one block on each CU"),
                                ("sim:mi210 --beside scratch=16", "a second kernel can have no scratch")]:
            point, = self.json(f"measure --device {options}")["points"]
            self.assertEqual(point["status"], "unavailable")
            self.assertIn(reason, point["reason"])
        self.refused("measure --device cpu --scratch 16", "does not apply")

    @needs_probes("gfx908")
    def test_through_hip(self):
        points = self.json("measure --block 256 --scratch 0,16,4K", env=stand_in("mi100"))["points"]
        self.assertEqual([(point.get("scratch"), point["waves"]) for point in points], [(None, 4096), (16, 3840), (4096, 3840)])
        masked, = self.json("measure --cu-mask f --scratch 64K", env=stand_in("mi100"))["points"]
        self.assertIn("15.0 GiB on this device", masked["reason"])

    @unittest.skipUnless((KERNELS / "sm_90.cubin").exists(), "needs the CUDA back end")
    def test_each_nvidia_probe_has_the_stack_that_it_is_named_for(self):
        probes = self.json("inspect --kernel census<24,.0,.0,.0,", KERNELS / "sm_90.cubin")["kernels"]
        self.assertCountEqual([(probe["name"].split(", ")[4].split(">")[0], probe["scratch"], probe["vgprs"]) for probe in probes],
                              [(str(size), size, 24) for size in (16, 64, 256, 1024, 4096, 16384)])
