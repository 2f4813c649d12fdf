from common import PUBLIC_RUNS, Case


class Compare(Case):
    def setUp(self):
        super().setUp()
        self.usual = self.json("measure --device sim:mi210 -o usual.json")
        self.upgraded = {**self.usual, "software": {**self.usual["software"], "driver": "newer"}}

    def test_two(self):
        self.assertIn("All 2 results are identical", self.call("compare usual.json usual.json --strict").stdout)
        self.assertIn("driver: none -> newer\n  0 of 24 points in common differ", self.call("compare usual.json", self.write("b.json", self.upgraded)).stdout)
        self.call("measure --device sim:mi100 -o mi100.json")
        self.assertRegex(self.call("compare usual.json mi100.json --strict", status=1).stdout, r"256 +4 +8 +32 +3328 -> 4800 +8 -> 10\n")

    def test_the_plainest_probe_is_one_point_on_any_device(self):
        self.call("measure --device sim:h100 -o h100.json")
        for other, common in [("h100.json", 24), (PUBLIC_RUNS[0], 16)]:
            self.assertEqual(self.json("compare usual.json", other)["groups"][1]["difference"]["common_points"], common)

    def test_many_are_grouped_and_the_outliers_named(self):
        for number in range(20):
            self.write(f"run/node{number:02}.json", {**self.usual, "date": f"2027-01-{number + 1:02}"})
        self.write("run/node03.json", self.upgraded)
        self.call("measure --device sim:mi210 -o run/node11.json --cu-mask", "7" + "f" * 25)
        report = self.json("compare run")
        self.assertEqual([len(group["files"]) for group in report["groups"]], [18, 1, 1])
        self.assertEqual(report["outliers"], ["run/node03.json", "run/node11.json"])
        self.assertRegex(self.call("compare run").stdout, r"(?s)Outlier: run/node11.json\n.*cus: 104 -> 103")
