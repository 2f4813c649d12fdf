"""Every count is confirmed, and a device that cannot be counted gives no number."""
from common import CASES, H100_FULL, Case, needs_probes, stand_in


class Counts(Case):
    def outcomes(self, device):
        report = self.json("selftest --device", f"sim:{device}", status=1)
        return {check["outcome"] for check in report["checks"]}

    @needs_probes("gfx908")
    def test_a_pause_at_the_runtime_s_answer_is_not_accepted(self):
        points = self.json("measure --block 256 --lds 1:4000", env=stand_in(str(CASES / "pauses.json")))["points"]
        self.assertEqual({(point["waves"], point["runtime_blocks_per_cu"]) for point in points}, {(16 * 40, 8)})

    def test_a_device_too_slow_for_the_window_gives_no_number(self):
        points = self.json(f"measure --device sim:{CASES}/slow.json --block 64 --streams 1,2", status=3)["points"]
        self.assertEqual([(point["status"], point["waves"]) for point in points], [("timeout", None)] * 2)
        self.assertIn("could not be calibrated", points[0]["reason"])

    def test_no_check_passes_on_nothing(self):
        for name in ("slow", "moving", "busy"):
            self.assertEqual(self.outcomes(CASES / f"{name}.json"), {"failed", "skipped"}, name)

    def test_selftest_finds_a_device_slower_than_the_longest_window(self):
        slow = self.read(CASES / "slow.json")
        self.write("slower.json", {**slow, "simulation": {"polls_per_dispatch": 20000, "blocks_per_poll": 16}})
        counter = self.json("selftest --device sim:slower.json", status=1)["checks"][-1]
        self.assertEqual((counter["outcome"], counter["detail"]), ("failed", "counter 32 waves, census 16"))

    def test_points_that_the_runtime_refused_are_told_from_measured_ones(self):
        self.assertIn("704 of the 9500 points never launched", self.call("validate", H100_FULL).stdout)
        self.assertEqual(self.json("validate", H100_FULL)["refused_by_runtime"], 704)
        table = self.call("measure --device sim:mi210 --block 64,1024 --vgprs 256").stdout
        self.assertIn("1 of the 2 points never launched", table)
