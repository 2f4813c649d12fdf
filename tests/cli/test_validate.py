import csv
import json

from common import NEW_GPU, PUBLIC_RUNS, Case


def counter_text(result):
    """A public run's figures, laid out as the counter prints them."""
    device = result["device"]
    return "\n".join(f"""\
streams: {point['streams']}
threads per block: {point['block']}
blocks: {point['grid']}
warp size: {device['wave_size']}
number of multiprocessors (CUs or WGPs): {device['cus']}
total threads: {point['grid'] * point['block']}
max warps active: {point['waves']}
max blocks active: {point['blocks']}
max threads per multiprocessor: {device['advertised']['waves_per_cu'] * device['wave_size']}
est. max warps per CU/WGP: {point['waves'] / device['cus']:g}
""" for point in result["points"])


def counts(score):
    return [score[key] for key in ("exact", "close", "placement", "wrong")]


class Import(Case):
    def setUp(self):
        super().setUp()
        self.mi100 = json.loads(next(path for path in PUBLIC_RUNS if "mi100" in str(path)).read_text())
        self.text = counter_text(self.mi100)

    def test_numbers_are_kept_and_doubtful_ones_marked(self):
        points = [point for path in PUBLIC_RUNS for result in [json.loads(path.read_text())] for point in
                  self.json("import", self.write(result["device"]["name"].upper() + ".txt", counter_text(result)))["points"]]
        self.assertEqual(len(points), 48)
        self.assertIn((256, 1, 4096, 1208), [(each["block"], each["streams"], each["waves"], each["blocks"]) for each in points])
        self.assertEqual([(each["block"], each["waves"]) for each in points if not each["saturated"]], [(32, 4096), (64, 4096)])
        self.assertEqual(sum("impossible-blocks" in each.get("marks", []) for each in points), 21)

    def test_untidy_text(self):
        for untidy in [self.text.replace("\n", "\r\n").encode("utf-8-sig"), self.text.encode("utf-16"), self.text.upper(),
                       self.text.replace(": ", ":\u00a0"),
                       "$ ./counter\nGPU: mine\n\n" + self.text.replace("\n", "  \n\n"), self.text.replace("\n\n", "\n")]:
            self.assertEqual(self.json("import --device mi100", self.write("run.txt", untidy))["points"], self.mi100["points"])

    def test_refusals(self):
        for text, device, message in [(self.text, "", "Say which with --device"), (self.text, "--device mi210", "120 CUs, and mi210 has 104"),
                                      (self.text.replace("active: 4800", "active: lots", 1), "--device mi100", "line 18"),
                                      (self.text[:150], "--device mi100", "has no 'max"), ("hello", "--device mi100", "not the counter's output"),
                                      (self.text, "--device mi100 -o run.txt", "is an input")]:
            self.write("run.txt", text)
            self.refused(f"import run.txt {device}", message)


class Validate(Case):
    def test_public_runs(self):
        report = self.json("validate --calculator model", *PUBLIC_RUNS)
        self.assertEqual(counts(report["scores"][0]), [27, 10, 3, 2])
        self.assertEqual(report["scores"][0]["lower_bound"], 6)
        wrong = [each for each in report["disagreements"] if each["verdict"] == "wrong"]
        self.assertEqual([("7900xtx" in each["file"], each["block"], each["streams"]) for each in wrong], [(True, 64, 1), (True, 128, 1)])
        self.assertIn("under-filled", wrong[0]["cause"])
        self.call("validate --strict", *PUBLIC_RUNS, status=1)

    def test_causes_and_the_simulation_warning(self):
        self.call("measure --device sim:mi210 --suite disputes -o out.json")
        self.assertIn("no evidence", self.call("validate out.json --strict").stdout)
        report = self.json("validate out.json --calculator triton --strict", status=1)
        self.assertFalse(report["evidence"])
        self.assertCountEqual([("SGPR" in each["cause"], "LDS" in each["cause"]) for each in report["disagreements"]], [(True, False), (False, True)])
        self.refused("validate out.json --calculator mesa --strict", "nothing was checked", 1)

    def test_unknown_target(self):
        self.write("gpu.json", NEW_GPU)
        self.call("measure -o out.json --device sim:gpu.json")
        self.assertEqual(counts(self.json("validate out.json")["scores"][0]), [0, 0, 0, 0])
        self.assertEqual(counts(self.json("validate out.json --architecture gpu.json")["scores"][0]), [24, 0, 0, 0])


class Predictions(Case):
    def setUp(self):
        super().setUp()
        self.call("measure --device sim:mi210 --block 256,1024 --lds 0,13000 -o out.json")
        self.call("validate out.json --template mine.csv")
        with open("mine.csv") as file:
            self.heading, *self.rows = csv.reader(file)
        for row, answer in zip(self.rows, ["8", "5", "2", ""]):
            row[-1] = answer

    def sheet(self, separator=",", ending="\n"):
        return "".join(separator.join(row) + ending for row in [self.heading, *self.rows])

    def score(self, contents):
        score, = self.json("validate out.json --predictions", self.write("mine.csv", contents))["scores"]
        return counts(score) + [score["unanswered"]]

    def test_as_spreadsheets_save_it(self):
        quoted = "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in [self.heading, *reversed(self.rows)])
        for contents in [self.sheet(), self.sheet(";", "\r\n").encode("utf-8-sig"), self.sheet("\t").encode("utf-16"), self.sheet(",", "\r"),
                         "sep=;\nMy calculator, v2;;\n;;\n" + self.sheet(";", ";;\n;;\n").upper(), quoted,
                         quoted.replace("13000", "13,000").replace("1024", "1,024"), self.sheet(";").replace("13000", "13.000").replace(";5\n", ";5,00\n"),
                         "Block,LDS,Waves per CU,Note\n256,0,32,caf\xe9\n256,13000,20,\n1024,0,32,\n".encode("latin-1")]:
            self.assertEqual(self.score(contents), [2, 0, 0, 1, 1], contents)

    def test_strict(self):
        self.write("mine.csv", self.sheet())
        self.call("validate out.json --predictions mine.csv --strict", status=1)
        self.write("mine.csv", self.sheet().replace(",5\n", ",4\n"))
        self.call("validate out.json --predictions mine.csv --strict")

    def test_bad_cells_are_named(self):
        for contents, message in [(self.sheet().replace(",5\n", ",#DIV/0!\n"), "row 3, column I (blocks_per_cu): '#DIV/0!'"),
                                  (self.sheet().replace("1024", "big"), "row 4, column A (block)"),
                                  (self.sheet().replace(",5\n", ",4,5\n"), "row 3, column J"),
                                  (self.sheet() + "256,1,8,0,32,0,64,0,7\n", "differs from an earlier row"),
                                  ("block,blocks_per_cu\n256,8\n", "no 'lds' column"), ("a,b\n1,2\n", "no row has both"),
                                  ("block,lds,blocks_per_cu\n64,0,8\n", "no row is about a point"), (b"PK\3\4", "Save it as CSV")]:
            self.write("mine.csv", contents)
            self.refused("validate out.json --predictions mine.csv", message)

    def test_the_template_does_not_replace_predictions(self):
        self.refused("validate out.json --template mine.csv", "may hold your predictions")
