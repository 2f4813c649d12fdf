import csv
import io

from common import H100_FULL, Case


class Lists(Case):
    def test_each_answer_is_the_one_given_alone(self):
        answers = self.json("predict --target mi210 --block 64,256 --vgprs 64:128:32 --lds 13000")["predictions"]
        self.assertEqual(answers, [self.json(f"predict --target mi210 --block {block} --vgprs {vgprs} --lds 13000")
                                   for block in (64, 256) for vgprs in (64, 96, 128)])

    def test_a_range_of_blocks_with_no_step_still_recommends(self):
        self.assertEqual(self.json("predict --target gfx90a --block 128:512 --vgprs 96")["block"], 256)
        stepped = self.json("predict --target gfx90a --block 128:512:192")["predictions"]
        self.assertEqual([each["block"] for each in stepped], [128, 320, 512])
        chosen = self.json("predict --target gfx90a --block 128:512 --lds 0,20K")["predictions"]
        self.assertEqual([each["block"] for each in chosen], [256, 512])

    def test_the_table(self):
        table = self.call("predict --target gfx90a --block 256,1024 --vgprs 99,136").stdout
        self.assertRegex(table, r"256 +1 +99 +4 +4 +vgprs +cut 3 VGPRs to reach 5 waves\n")
        self.assertRegex(table, r"1024 +1 +136 +0 +0 +vgprs +cannot launch")

    def test_csv_is_a_file_of_predictions(self):
        table = self.call("predict --target sm_90 --block 64:1024:64 --vgprs 24,32,64 --csv").stdout
        rows = list(csv.DictReader(io.StringIO(table)))
        self.assertEqual((len(rows), rows[-1]["blocks_per_cu"], rows[-1]["limiters"]), (48, "1", "vgprs"))
        score, = self.json("validate --strict --predictions", self.write("mine.csv", table), H100_FULL)["scores"]
        self.assertGreaterEqual(score["exact"], 48)

    def test_one_bad_value_prints_nothing(self):
        done = self.call("predict --target gfx1100 --block 256 --vgprs 0:300 --csv", status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("at most 256 VGPRs", done.stderr)
        for options, message in [("--block 1:1024:1 --lds 0:64K", "the limit is 1000000"), ("--vgprs 8,16 --limits", "add --json"),
                                 ("--vgprs 8,16 -o page.html", "no list"), ("--vgprs 8:4", "rising")]:
            self.refused(f"predict --target gfx1100 {options}", message)
