"""What ROCm and the driver do on healthy hardware, through the stand-in library."""
import os
import shutil

from common import FAKE_HIP, NO_GPU, RESIDENCY, Case, llvm, needs_probes, stand_in


@needs_probes("gfx90a", "gfx942", "gfx1030", "gfx1201")
class FirstRun(Case):
    def kfd(self, **properties):
        """The driver's entry for the stand-in's PCI address."""
        lines = "".join(f"{name} {value}\n" for name, value in {"domain": 0, "location_id": 0xff00, **properties}.items())
        self.write("root/sys/class/kfd/kfd/topology/nodes/1/properties", lines)
        return {"RESIDENCY_SYSTEM_ROOT": str(self.folder / "root")}

    def streams_created(self):
        return (self.folder / "log").read_text().count("StreamCreate")

    def test_a_failed_occupancy_call_is_no_answer(self):
        points = self.json("measure --block 64 --wave-size 64 --vgprs 128,132", env=stand_in("rx6900xt", FAKE_HIP_MAJOR="7"))["points"]
        self.assertEqual([(point["waves"], point.get("runtime_blocks_per_cu")) for point in points], [(40 * 16, 32), (40 * 12, None)])

    def test_the_newest_library_is_loaded_and_named(self):
        os.mkdir("lib")
        for old in ("libamdhip64.so", "libamdhip64.so.5", "libamdhip64.so.6"):
            shutil.copy(FAKE_HIP, f"lib/{old}")
        shutil.copy(FAKE_HIP, "lib/libamdhip64.so.7")
        search = {**NO_GPU, "RESIDENCY_HIP_LIBRARY": "", "FAKE_HIP_MAJOR": "7"}
        for env in [{"ROCM_PATH": str(self.folder)}, {"ROCM_PATH": "/nonexistent", "LD_LIBRARY_PATH": str(self.folder / "lib")}]:
            device, = self.json("devices", env={**search, **env})["devices"]
            self.assertEqual((device["library"], device["runtime"]), (str(self.folder.resolve() / "lib/libamdhip64.so.7"), "HIP 7.3.42134"))
            self.assertNotIn("libamdhip64", self.call("measure --block 64 --json", env={**search, **env}).stdout)

    def test_no_library_comes_from_the_current_folder(self):
        runpath, = (line for line in llvm("llvm-readelf", "--dynamic", RESIDENCY).splitlines() if "RUNPATH" in line)
        for entry in runpath.partition("[")[2].rstrip("]").split(":"):
            self.assertTrue(entry.startswith(("$ORIGIN", "/")), runpath)

    def test_sound_ids_are_trusted_over_the_runtime_s_count_of_cus(self):
        for env, reported, cus, blocks in [(stand_in("mi250x", HSA_COOP_CU_COUNT="1"), 96, 110, 32),
                                           (stand_in("rx9070xt", ROC_GLOBAL_CU_MASK="0xffff"), 8, 16, 32)]:
            result = self.json("measure --block 64", env=env)
            self.assertEqual((result["device"]["cus"], result["device"]["advertised"]["cus"]), (cus, reported))
            self.assertEqual(result["points"][0]["blocks_per_cu"]["distribution"], {str(blocks): cus})

    def test_the_guard_does_not_divide_by_the_runtime_s_count_of_cus(self):
        # With 256 VGPRs a CU holds 8 waves, and 110 x 8 / 96 is over 9. The stand-in aborts on a misfit.
        def statuses(**env):
            points = self.json("measure --block 512,576 --vgprs 256", env=stand_in("mi250x", HSA_COOP_CU_COUNT="1", **env))["points"]
            return [point["status"] for point in points]
        self.assertEqual(statuses(), ["ok", "unlaunchable"])
        self.assertEqual(statuses(FAKE_HIP_BAD_IDS="1"), ["unavailable", "unavailable"])
        driver = self.kfd(gfx_target_version=90010, simd_count=440, simd_per_cu=4)
        self.assertEqual(statuses(FAKE_HIP_BAD_IDS="1", **driver), ["ok", "unavailable"])

    def test_hardware_queues_are_not_oversubscribed(self):
        env = stand_in("rx9070xt", FAKE_HIP_QUEUES="4", FAKE_HIP_LOG="log", **self.kfd(gfx_target_version=120001, num_cp_queues=4))
        result = self.json("measure --block 256 --streams 4 --grid 1", env=env)
        self.assertEqual((result["device"]["hardware_queues"], result["points"][0]["waves_by_stream"]), (3, [8, 8, 8, 0]))
        self.assertEqual(self.json("characterise --cu-mask 0xff", env=env)["hardware_queues"], 3)
        self.assertEqual(self.streams_created(), 3)

    def test_streams_are_created_only_for_points_that_need_them(self):
        for streams in (1, 2):
            self.call(f"measure --block 64 --streams {streams} --cu-mask 0xff", env=stand_in(FAKE_HIP_LOG="log"))
            self.assertEqual(self.streams_created(), streams)

    def test_a_mask_must_leave_every_die_a_cu(self):
        self.refused("measure --cu-mask 0xf7f7", "leaves die 3 of hip:0 with no CU", env=stand_in("mi300x"))
        self.refused("measure --cu-mask 1 --device sim:mi300a", "as in 0x3f")
        self.write("new.json", {"name": "new", "target": "gfx942", "cus": 8, "shader_engines": 2, "dies": 2,
                                "architecture": {"wave_size": 64, "simds_per_cu": 4, "waves_per_simd": 8}})
        env = stand_in("./new.json", **self.kfd(gfx_target_version=90402, num_xcc=2))
        self.refused("measure --cu-mask 0x55", "leaves die 1", env=env)
        self.assertEqual(self.json("measure --block 256 --cu-mask 0x3", env=env)["points"][0]["blocks"], 2 * 8)

    def test_selftest_allows_for_rdna_s_runs_of_small_blocks(self):
        # 20 CUs to an engine are no multiple of a run of eight one-wave blocks.
        self.write("navi.json", {"name": "navi", "target": "gfx1030", "cus": 40, "shader_engines": 4,
                                 "simulation": {"threads_per_turn": 256, "full_engine_stalls": True}, "architecture": {
                                     "wave_size": 32, "simds_per_cu": 4, "waves_per_simd": 16, "has_modes": True, "lds_per_cu": 131072}})
        checks = self.json("selftest", env=stand_in("./navi.json"))["checks"]
        self.assertEqual([check["outcome"] for check in checks], ["passed"] * 6)
        self.assertIn("68 blocks of 49152 bytes on 80 CUs", [check["detail"] for check in checks])
