"""Each fault gives the right status and a message, and never a wrong number or a damaged file."""
import collections
import os
import resource
import signal
import subprocess
import time

from common import NEW_GPU, RESIDENCY, Case, needs_probes, stand_in

SWEEP = "measure --block 256 --vgprs 8,128 --streams 2 --window 4 -o out.json"
LONG_SWEEP = "measure --block 256 --lds 1:40 --window 4 -o out.json"
SMALL_GFX90A = {"name": "small", "target": "gfx90a", "cus": 2, "architecture": {
    "wave_size": 64, "simds_per_cu": 4, "waves_per_simd": 8, "vgprs_per_simd": 512, "vgpr_granule": 8,
    "lds_per_cu": 65536, "lds_granule": 512}}


@needs_probes("gfx90a")
class Faults(Case):
    def setUp(self):
        super().setUp()
        self.write("gpu.json", SMALL_GFX90A)

    def gpu(self, **settings):
        return stand_in("./gpu.json", **settings)

    def assert_counts_are_right(self, name="out.json"):
        result = self.read(name)
        for point in result["points"]:
            self.assertEqual(point["waves"], {8: 64, 128: 32}[point["vgprs"]])
        return result

    def test_each_runtime_call_fails_in_turn(self):
        self.call(SWEEP, env=self.gpu(FAKE_HIP_LOG="log"))
        counts = collections.Counter(line.split()[0] for line in (self.folder / "log").read_text().splitlines())
        self.assertEqual(len(counts), 20)
        for name, count in counts.items():
            for nth in range(1, count + 1):
                with self.subTest(name=name, nth=nth):
                    (self.folder / "out.json").unlink(missing_ok=True)
                    if "Occupancy" in name:
                        self.call(SWEEP, env=self.gpu(FAKE_HIP_FAIL=f"{name}:{nth}"))
                        self.assertNotIn("runtime_blocks_per_cu", self.assert_counts_are_right()["points"][nth - 1])
                        continue
                    is_closing = any(word in name for word in ("Free", "Destroy", "Unload"))
                    done = self.call(SWEEP, status=0 if is_closing else 3, env=self.gpu(FAKE_HIP_FAIL=f"{name}:{nth}"))
                    self.assertIn(f"{name} failed with hipErrorUnknown", done.stderr)
                    if os.path.exists("out.json"):
                        result = self.assert_counts_are_right()
                        self.assertEqual(len(result["points"]) + len(result.get("pending", [])), 2)

    def test_a_device_fault_leaves_a_file_that_resume_finishes(self):
        for fault, message in [("hang", "has not finished after 1 s"), ("lost", "hipErrorIllegalAddress"),
                               ("garbage", "waves that were not launched"), ("silent", "without closing its count")]:
            with self.subTest(fault):
                self.refused(LONG_SWEEP + " --timeout 1", message, 3, env=self.gpu(FAKE_HIP_FAULT=f"{fault}:20"))
                result = self.assert_counts_are_right()
                self.assertFalse(result["complete"])
                self.assertTrue(0 < len(result["points"]) < 40)
                self.call("measure --resume out.json", env=self.gpu())
                self.assertEqual([point["lds"] for point in self.assert_counts_are_right()["points"]], list(range(1, 41)))
                os.unlink("out.json")

    def test_resume_refuses_another_setup(self):
        self.call(LONG_SWEEP, status=3, env=self.gpu(FAKE_HIP_FAULT="lost:20"))
        before = self.read("out.json")
        self.refused("measure --resume out.json", "the device is not the one", env=stand_in())
        self.refused("measure --resume -o out.json", "the environment is not the one", env=self.gpu(HSA_XNACK="1"))
        self.refused("measure --resume out.json --block 64", "cannot be used with", env=self.gpu())
        self.assertEqual(self.read("out.json"), before)

    def test_an_unfinished_result_does_not_replace_a_file(self):
        self.write("out.json", "precious")
        self.refused(LONG_SWEEP, "--resume out.partial.json", 3, env=self.gpu(FAKE_HIP_FAULT="lost:20"))
        self.assertEqual((self.folder / "out.json").read_text(), "precious")
        self.assert_counts_are_right("out.partial.json")

    def test_garbage_from_the_counter(self):
        self.refused("measure --probe counter --block 64 --window 4", "cannot be right", 3,
                     env=self.gpu(FAKE_HIP_FAULT="garbage:3"))

    def test_a_busy_gpu_gives_no_numbers(self):
        self.write("gpu.json", {**SMALL_GFX90A, "simulation": {"preempt_percent": 100}})
        points = self.json(SWEEP, env=self.gpu(), status=3)["points"]
        self.assertEqual([(point["status"], point["waves"]) for point in points], [("disturbed", None)] * 2)
        self.assertIn("another program", points[0]["reason"])
        self.assertIn("FAILED", self.call("selftest --window 4", env=self.gpu(), status=1).stdout)

    def signalled(self, number):
        with subprocess.Popen([RESIDENCY, *LONG_SWEEP.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                              env=self.environment(self.gpu(FAKE_HIP_FAULT="slow:1", FAKE_HIP_LOG=f"log{number}"))) as process:
            log = self.folder / f"log{number}"
            while process.poll() is None and not (log.exists() and log.read_text().count("Memcpy") > 5):
                time.sleep(0.005)
            process.send_signal(number)
        return process.returncode

    def test_interrupt_saves_the_points_so_far(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            self.assertEqual(self.signalled(number), 130)
            self.assertFalse(self.assert_counts_are_right()["complete"])
            os.unlink("out.json")

    def test_kill_leaves_the_old_file(self):
        self.write("out.json", "precious")
        self.assertEqual(self.signalled(signal.SIGKILL), -signal.SIGKILL)
        self.assertEqual((self.folder / "out.json").read_text(), "precious")


class Output(Case):
    def setUp(self):
        super().setUp()
        self.write("gpu.json", NEW_GPU)

    def test_full_disk(self):
        self.write("out.json", "precious")
        done = self.call("measure --device sim:gpu.json -o out.json", status=2,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
        self.assertIn("cannot write out.json", done.stderr)
        self.assertIn("24 of 24", done.stdout)
        self.assertEqual((self.folder / "out.json").read_text(), "precious")
        self.assertEqual(sorted(os.listdir()), ["gpu.json", "out.json"])
        with open("/dev/full", "w") as full:
            self.refused("predict --target gfx90a", "No space left on device", stdout=full)

    def test_closed_pipe_still_saves_the_file(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.refused("measure --device sim:gpu.json -o out.json", "Broken pipe", stdout=writer)
        os.close(writer)
        self.assertTrue(self.read("out.json")["complete"])

    def test_a_bad_output_path_is_refused_before_measuring(self):
        self.refused("measure -o missing/out.json", "cannot write missing/out.json: No such file")
        self.refused("measure -o .", "Is a directory")
        self.refused("measure --device sim:gpu.json -o gpu.json", "is an input")

    def test_links_and_permissions_survive(self):
        self.write("real.json", "old").chmod(0o640)
        os.symlink("real.json", "link.json")
        self.call("measure --device sim:gpu.json --block 64 -o link.json")
        self.assertTrue(os.path.islink("link.json") and self.read("real.json")["complete"])
        self.assertEqual(os.stat("real.json").st_mode & 0o777, 0o640)
