"""The HIP back end, against the real library and against the stand-in."""
import collections
import ctypes.util
import os
import pathlib
import shutil
import unittest

from common import FAKE_HIP, Case, kernel_source, needs_hip, needs_probes, stand_in

DEBIAN_HIP = next(pathlib.Path("/usr/lib").glob("*/libamdhip64.so.5"), None)


@unittest.skipUnless(ctypes.util.find_library("amdhip64") and not os.path.exists("/dev/kfd"), "needs HIP and no GPU")
@needs_hip
class RealLibrary(Case):
    def test_every_entry_point_resolves_and_the_missing_gpu_is_explained(self):
        self.assertIn("the HIP runtime finds no GPU: there is no /dev/kfd", self.call("devices", env={}).stdout)
        self.assertRegex(self.call("measure", status=3, env={}).stderr, r"The runtime is .*/libamdhip64\.so\.\d")
        self.refused("measure --device 0", "HIP_VISIBLE_DEVICES='7' may be hiding it", 3, env={"HIP_VISIBLE_DEVICES": "7"})

    def test_a_library_that_is_not_hip_is_named(self):
        self.refused("measure --device 0", "libm.so.6 has no entry point hipInit", 3, env={"RESIDENCY_HIP_LIBRARY": "libm.so.6"})


@needs_probes("gfx908", "gfx90a", "gfx1100")
class StandIn(Case):
    def test_devices(self):
        devices = self.json("devices", env=stand_in("mi210,rx7900xtx"))["devices"]
        self.assertEqual([(each["id"], each["target"], each["cus"], each["unit"]) for each in devices],
                         [("hip:0", "gfx90a", 104, "CU"), ("hip:1", "gfx1100", 48, "WGP")])
        self.refused("measure --device hip:2", "HIP finds 1 GPU", 3, env=stand_in())

    def test_mi100_matches_the_public_run(self):
        points = self.json("measure --block 128,256 --streams 1,4", env=stand_in("mi100"))["points"]
        self.assertEqual([point["waves"] for point in points], [3840, 3840, 4096, 4800])

    def test_the_model_agrees_with_what_the_real_descriptors_give(self):
        for device, suites in [("mi100", "vgprs agprs sgprs"), ("mi210", "vgprs agprs sgprs"), ("rx7900xtx", "modes")]:
            for suite in suites.split():
                self.call(f"measure --suite {suite} -o out.json", env=stand_in(device))
                model = self.json("validate out.json --strict")["scores"][0]
                self.assertEqual(model["exact"] + model["lower_bound"], len(self.read("out.json")["points"]), (device, suite))

    def test_a_point_has_the_registers_that_ran_and_the_runtime_s_answer(self):
        point, = self.json("measure --block 256 --vgprs 100", env=stand_in())["points"]
        self.assertEqual((point["vgprs"], point["blocks_per_cu"]["max"], point["runtime_blocks_per_cu"]), (104, 4, 8))
        self.assertRegex(self.call("measure --block 256 --vgprs 100", env=stand_in()).stdout, r"4 +4 +8 !  vgprs")

    def test_a_block_that_cannot_fit_is_never_launched(self):
        points = self.json("measure --block 512,576 --vgprs 256 --lds 0,65537", env=stand_in())["points"]
        self.assertEqual([point["status"] for point in points], ["ok"] + ["unlaunchable"] * 3)
        self.assertEqual([point.get("refused_by") for point in points], [None, "runtime", "guard", "guard"])

    def test_a_probe_s_own_launch_bound_is_no_evidence_about_the_device(self):
        self.write("roomy.json", {"name": "roomy", "target": "gfx90a", "cus": 1,
                                  "architecture": {"wave_size": 64, "simds_per_cu": 4, "waves_per_simd": 8}})
        point, = self.json("measure --block 1024 --agprs 256", env=stand_in("./roomy.json"))["points"]
        self.assertEqual(point["status"], "unavailable")

    def test_nothing_is_allocated_created_or_loaded_per_point(self):
        def calls(sizes):
            result = self.json(f"measure --block 256 --streams 2 --lds 1:{sizes}", env=stand_in(FAKE_HIP_LOG="log"))
            self.assertEqual({point["waves"] for point in result["points"]}, {3328})
            return collections.Counter((self.folder / "log").read_text().splitlines())
        extra = calls(60) - calls(10)
        self.assertEqual({line.split()[0] for line in extra}, {"hipModuleLaunchKernel", "hipStreamQuery", "hipMemcpyDtoHAsync",
                                                               "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor"})
        # A count and its confirmation, on two streams each. Only the first is copied back.
        self.assertEqual(extra["hipModuleLaunchKernel 0"], 50 * 2 * 2)
        self.assertEqual(extra["hipModuleOccupancyMaxActiveBlocksPerMultiprocessor 0"], 50)
        # 16 bytes for each counted wave, and 16 more for the closer.
        self.assertEqual({line: count for line, count in extra.items() if "Memcpy" in line},
                         {f"hipMemcpyDtoHAsync {16 * 3329}": 50})

    def test_all_gives_a_result_for_each_gpu(self):
        results = self.json("measure --device all --block 256 -o out.json", env=stand_in("mi210,rx7900xtx"))
        self.assertEqual([result["points"][0]["waves"] for result in results], [3328, 3072])
        self.assertEqual([self.read("out-hip0.json"), self.read("out-hip1.json")], results)

    def test_cu_mask(self):
        result = self.json("measure --block 256 --cu-mask 0x100000003", env=stand_in())
        self.assertEqual(result["points"][0]["blocks_per_cu"]["distribution"], {"8": 3})
        self.refused("measure --cu-mask 0x1" + "0" * 26, "sets bit 104", env=stand_in())

    def test_provenance_has_the_settings_that_matter_and_no_serial_number(self):
        env = stand_in(GPU_MAX_HW_QUEUES="4", HSA_CU_MASK="GPU-0123abcd:0-3", ROCR_VISIBLE_DEVICES="GPU-0123abcd", SECRET="x")
        software = self.json("measure --block 64", env=env)["software"]
        self.assertEqual(software["environment"], {"GPU_MAX_HW_QUEUES": "4", "HSA_CU_MASK": "GPU:0-3"})
        self.assertEqual(software["runtime"], "HIP 6.3.42134")
        self.assertRegex(software["compiler"] + software["probe_hash"], r"^clang [\d.]+[0-9a-f]{16}$")

    def test_like(self):
        self.compile(kernel_source("heavy", 256, vgprs=100, lds=8000) + kernel_source("light", 64), "k.hsaco", "gfx90a")
        point, = self.json("measure --like k.hsaco --kernel heavy", env=stand_in())["points"]
        self.assertEqual((point["block"], point["vgprs"], point["lds"], point["blocks"]), (256, 104, 8000, 4 * 104))
        point, = self.json("measure --like k.hsaco --kernel heavy --lds 24K --device sim:mi210")["points"]
        self.assertEqual((point["lds"], point["blocks"]), (32576, 2 * 104))
        self.refused("measure --like k.hsaco --kernel h --device sim:mi210", "fits 2 kernels")
        self.refused("measure --like k.hsaco --kernel hevy --device sim:mi210", "Did you mean 'heavy'")
        self.refused("measure --like k.hsaco --kernel heavy --device sim:mi100", "no code for gfx908")

    def test_without_hiprtc_only_the_combination_is_missing(self):
        points = self.json("measure --vgprs 64 --sgprs 0,96", env=stand_in())["points"]
        self.assertEqual([point["status"] for point in points], ["ok", "unavailable"])
        self.assertNotIn("/", points[1]["reason"])

    @unittest.skipUnless(DEBIAN_HIP, "needs Debian's hipRTC")
    def test_real_hiprtc_builds_combinations_and_caches_them(self):
        shutil.copy(FAKE_HIP, "libamdhip64.so")
        os.symlink(DEBIAN_HIP, "libhiprtc.so")
        env = stand_in(RESIDENCY_HIP_LIBRARY=str(self.folder / "libamdhip64.so"))

        def measure():
            result = self.json("measure --vgprs 61 --agprs 0,3 --sgprs 96", env=env)
            self.assertEqual([(point["vgprs"], point["agprs"], point["sgprs"], point["blocks"]) for point in result["points"]],
                             [(64, 0, 96, 7 * 104), (64, 8, 96, 7 * 104)])
            self.assertIn("hipRTC", result["software"]["compiler"])
            cached, = (self.folder / "cache" / "residency").iterdir()
            return cached, cached.stat().st_ino
        cached, inode = measure()
        self.assertEqual(measure(), (cached, inode))
        cached.write_bytes(cached.read_bytes()[:-100])
        self.assertNotEqual(measure(), (cached, inode))

    def test_selftest(self):
        report = self.json("selftest", env=stand_in("rx7900xtx"))
        self.assertEqual([check["outcome"] for check in report["checks"]], ["passed"] * 6)
