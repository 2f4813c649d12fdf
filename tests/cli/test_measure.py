import getpass
import os
import pty
import re
import socket
import subprocess

from common import CLANG, NEW_GPU, NO_GPU, RESIDENCY, Case


class Measure(Case):
    def test_table(self):
        self.assertEqual(self.call("measure --device sim:mi100 --block 128,256 --streams 1,4").stdout, """\
SIMULATED mi100 (gfx908, 120 CUs): not a measurement
Waves are for the whole device; simulated and predicted figures are blocks per CU.

block  streams  vgprs  sgprs  waves  simulated  model    limiter
  128        1      8     32   3840         16     16    barriers
  128        4      8     32   3840         16     16    barriers
  256        1      8     32   4096        8-9     10 ?  queue
  256        4      8     32   4800         10     10    waves

The model is exact on 3 of 4 points, neither confirmed nor refuted (?) on 1.
""")

    def test_quick_suite_and_file(self):
        printed = self.json("measure --device sim:mi300x -o out.json")
        self.assertEqual(printed, self.read("out.json"))
        self.assertEqual((printed["format"], printed["version"], printed["origin"]), ("residency-result", 2, "simulated"))
        self.assertEqual([(point["block"], point["streams"]) for point in printed["points"][:16]],
                         [(block, streams) for block in (32, 64, 128, 256, 384, 512, 768, 1024) for streams in (1, 4)])
        self.assertEqual(printed["points"][0]["blocks_per_cu"], {"min": 32, "max": 32, "distribution": {"32": 304}})
        self.assertEqual(len(printed["device"]["topology"]), 32)
        self.assertEqual(os.listdir(), ["out.json"])

    def test_every_listed_suite_runs_where_it_applies(self):
        names = [suite["name"] for suite in self.json("measure --list")["suites"]]
        self.assertEqual(names, "quick classic blocks streams vgprs agprs sgprs lds mixed modes barriers carveout scratch sharing disputes full".split())
        for name in set(names) - {"full", "mixed"}:
            on_nvidia = name in ("barriers", "carveout", "scratch", "sharing")  # test_scratch has AMD, where one queue confirms nothing
            device = "sim:gb10" if on_nvidia else {"agprs": "sim:mi210"}.get(name, "sim:780m")
            self.assertRegex(self.call(f"measure --device {device} --suite {name}").stdout, r"exact on (\d+) of \1 ")
        self.refused("measure --device sim:mi210 --suite modes", "has no points for mi210")

    def test_axes_multiply(self):
        points = self.json("measure --device sim:780m --block 64,128,64 --lds 0:2K:1K")["points"]
        self.assertEqual([(point["block"], point["lds"]) for point in points],
                         [(block, lds) for block in (64, 128) for lds in (0, 1024, 2048)])

    def test_a_point_that_cannot_launch_is_kept(self):
        points = self.json("measure --device sim:mi210 --block 2048,1024,64 --vgprs 256")["points"]
        self.assertEqual([point["status"] for point in points], ["unlaunchable", "unlaunchable", "ok"])
        self.assertIn("1024 threads", points[0]["reason"])
        self.assertIsNone(points[1]["waves"])

    def test_modes(self):
        for options, cus, blocks in [("", 48, 5), ("--cu-mode", 96, 2), ("--wave-size 64", 48, 10)]:
            point, = self.json("measure --device sim:rx7900xtx --block 384", options)["points"]
            self.assertEqual(point["blocks_per_cu"]["distribution"], {str(blocks): cus})
        self.refused("measure --device sim:mi210 --wave-size 32", "no wave32 mode")
        self.refused("measure --device sim:rx7900xtx --agprs 8", "no AGPRs")

    def test_counter_with_its_grid_and_sleep(self):
        def waves(options):
            return self.json("measure --device sim:mi100 --probe counter --block 64", options)["points"][0]["waves"]
        self.assertEqual([waves("--streams 1"), waves("--streams 4"), waves("--grid 100")], [4096, 4800, 100])
        self.assertLess(waves("--sleep 1"), 4096)

    def test_repeat_raw_and_mask(self):
        result = self.json("measure --device sim:mi210 --block 256 --repeat 3 --raw --cu-mask 0x1ff")
        point, = result["points"]
        self.assertEqual((result["device"]["cus"], point["repeat_waves"]), (9, [288] * 3))
        self.assertEqual(len({tuple(record[:3]) for record in point["records"]}), 288)
        self.assertEqual(point["waves_by_engine"], [64] + [32] * 7)

    def test_a_file_describes_a_simulated_device_and_its_path_stays_private(self):
        path = self.write(f"{getpass.getuser()}-secret/gpu.json", NEW_GPU)
        text = self.call(f"measure --device sim:{path} --block 32,64 --json").stdout
        self.assertIn('"waves":168', text)
        self.assertIn('"waves":140', text)
        self.assertNotIn("secret", text)
        self.assertNotIn(f'"{socket.gethostname()}"', text)

    def test_without_a_gpu_it_names_the_cause_and_does_not_simulate(self):
        done = self.call("measure -o out.json", status=3)
        self.assertIn("no HIP runtime" if CLANG else "this build has no HIP back end", done.stderr)
        self.assertEqual((done.stdout, os.listdir()), ("", []))
        self.assertEqual(self.json("devices")["devices"], [])

    def test_cpu_is_a_measurement(self):
        one_core = {min(os.sched_getaffinity(0))}
        result = self.json("measure --device cpu --block 64", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
        self.assertEqual((result["origin"], result["points"][0]["blocks"]), ("measured", 1))

    def test_progress_bar_only_on_a_terminal(self):
        self.assertEqual(self.call("measure --device sim:780m").stderr, "")
        reader, terminal = pty.openpty()
        subprocess.run([RESIDENCY, "measure", "--device", "sim:780m"], stdout=subprocess.DEVNULL, stderr=terminal,
                       env=NO_GPU, check=True)
        self.assertTrue(re.search(r"\[ +\] 0 of 24 points", os.read(reader, 1000).decode()))
        os.close(reader)
        os.close(terminal)
