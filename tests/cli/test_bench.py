import pathlib
import sys
import unittest

from common import BUILD, Case

BENCH = BUILD / "bin" / "residency-bench"
COMPARE = pathlib.Path("/usr/share/benchmark/compare.py")


class Bench(Case):
    def test_counters_and_context(self):
        report = self.json("--device sim:mi100 --suite classic --benchmark_filter=block:256/", program=BENCH)
        self.assertEqual([(each["iterations"], round(each["waves_per_cu"], 2), round(each["model_waves_per_cu"], 2), round(each["blocks_per_cu"], 2))
                          for each in report["benchmarks"]], [(1, 34.13, 34.13, 8.53), (1, 40, 40, 10)])
        context = report["context"]
        self.assertEqual([context[key] for key in ("device", "origin", "host_name", "executable")], ["mi100", "simulated", "", "residency-bench"])

    def test_json_is_strict_with_repetitions_and_points_that_cannot_launch(self):
        report = self.json("--device sim:mi100 --suite mixed --benchmark_repetitions=2 --benchmark_filter=block:(64|1024)/.*vgprs:128/lds:65536", program=BENCH)
        self.assertEqual({bool(each.get("error_occurred")) for each in report["benchmarks"]}, {False, True})

    @unittest.skipUnless(COMPARE.exists(), "needs Google Benchmark's tools")
    def test_compare_py_reads_it(self):
        for name in ("a.json", "b.json"):
            self.call(f"--device sim:780m --benchmark_out={name}", program=BENCH)
        self.assertIn("quick/block:256/streams:4", self.call(COMPARE, "benchmarks a.json b.json", program=sys.executable).stdout)

    def test_counters_of_a_second_kernel(self):
        run, = self.json("--device=sim:mi210 --suite=sharing --benchmark_filter=lds:40960/beside:block=64,lds=12288", program=BENCH)["benchmarks"]
        self.assertEqual((run["blocks_per_cu"], run["beside_blocks_per_cu"], run["model_beside_blocks_per_cu"]), (1, 2, 2))

    def test_statuses(self):
        self.refused("", "no GPU was found", 3, program=BENCH)
        self.refused("--device sim:780m --suite nope", "unknown suite", program=BENCH)

    def test_speed_benchmark_runs(self):
        times = self.json("--device sim:780m", program=BUILD / "bin" / "residency-speed")
        self.assertEqual(times["origin"], "simulated")
        self.assertLessEqual({"classic_census_s", "classic_counter_s", "classic_counter_shortest_s", "full_s"}, set(times))
