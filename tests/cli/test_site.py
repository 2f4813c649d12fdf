"""What a site holds. test_browser.py has how its pages behave."""
import csv
import html
import json
import pathlib
import re
import shutil

from common import H100_FULL, PUBLIC_RUNS, RELEASED, SOURCE, Case

MI100, = (path for path in PUBLIC_RUNS if "mi100" in str(path))
RX7900XTX, = (path for path in PUBLIC_RUNS if "rx7900xtx" in str(path))


def page(name):
    return pathlib.Path("site", name).read_text()


def rows_of(markup):
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<t[dh].*?>(.*?)</t[dh]>", row)]
            for row in re.findall("<tr>(.*?)</tr>", markup)]


def files():
    return {str(path.relative_to("site")) for path in pathlib.Path("site").rglob("*") if path.is_file()}


class Site(Case):
    def test_every_file_is_linked_and_every_link_leads_somewhere(self):
        self.call("report -o site/", SOURCE / "results" / "amd")
        linked = {"index.html"}
        for name in (name for name in files() if name.endswith(".html")):
            for target, anchor in re.findall(r'<a href="(?!https?:)([^"#]*)#?([^"]*)"', page(name)):
                linked.add(target or name)
                if not target:
                    self.assertIn(f'id="{anchor}"', page(name))
            self.assertRegex(page(name), r"<body>\n<nav>")
        self.assertEqual(linked, files())
        self.assertEqual(len([name for name in files() if name.endswith(".json")]), len(list(SOURCE.glob("results/amd/*/*/*.json"))))
        self.assertIn('<a href="https://gist.github.com/Snektron/1fb62a39ee0d7b572c3441f0a53d310c">', page("gfx908-mi100-120.html"))
        self.assertIn("against time", page("gfx950-mi350x-256.html"))

    def test_the_data_is_the_result_with_its_marks(self):
        self.call("report -o site/", RX7900XTX)
        original = json.loads(RX7900XTX.read_text())["points"]
        self.assertEqual(json.loads(page("data/gfx1100-rx7900xtx-48.json"))["points"], original)
        marks = [row["marks"].split() for row in csv.DictReader(page("data/gfx1100-rx7900xtx-48.csv").splitlines())]
        self.assertEqual(marks, [point.get("marks", []) for point in original])
        self.assertIn(["impossible-blocks"], marks)

    def test_a_device_s_results_are_one_data_sheet(self):
        self.call("report -o site/", *H100_FULL.parent.glob("*-full.json"), *H100_FULL.parent.glob("*-counter.json"))
        sheet = page("sm_90-nvidia-h100-80gb-hbm3-132.html")
        self.assertEqual(re.findall("<h2.*?>(.*?)[:<]", sheet)[:3], ["Constants", "Disagreements", "Look up a point"])
        constants = {row[0]: row[1:] for row in rows_of(sheet)}
        self.assertEqual(constants["Warp slots per partition"][0], "16")
        self.assertIn("Measured: no other value fits", constants["Registers come in steps of"][1])
        self.assertEqual((sheet.count(">Scoreboard</h2>"), sheet.count("against threads per block\">")), (1, 1))
        self.assertNotIn("Percent of slots", sheet)
        self.assertIn("it is the counter that miscounted", sheet)

    def test_what_no_point_tests_is_not_called_measured(self):
        self.call("report -o site/", MI100)
        constants = {row[0]: row[1:] for row in rows_of(page("gfx908-mi100-120.html"))}
        self.assertEqual(constants["LDS comes in steps of"], ["512", "Not tested here."])
        self.assertIn("It alone limited", constants["Most waves from one queue in a shader engine"][1])
        self.assertIn("hip-6 is wrong on", page("gfx908-mi100-120.html"))

    def test_a_calculator_that_is_far_wrong_is_shown_off_the_scale(self):
        # Cycles gives 64 blocks of 128 threads at 8 VGPRs, and so 128 waves where 32 fit.
        self.call("measure --device sim:mi210 --block 64,128 --lds 0 -o out.json")
        self.call("report out.json --svg plots")
        self.assertIn("cycles (off the scale, to 128)", (self.folder / "plots/block.svg").read_text())

    def test_an_overlay_shows_shares_at_one_block_size(self):
        self.call("measure --device sim:mi210 --block 64,256 --vgprs 8,64,128 -o cdna.json")
        self.call("measure --device sim:rx7900xtx --block 64 --vgprs 8,128 -o rdna.json")
        self.call("report cdna.json rdna.json --svg plots")
        plot = (self.folder / "plots/vgprs.svg").read_text()
        self.assertEqual(re.findall(r"\): (\d+) threads", plot), ["64", "64"])
        self.assertIn("Percent of slots", plot)
        # Both are full at 8 VGPRs, with 32 waves and with 64.
        first_heights = re.findall(r'class="dots c\d" stroke-width="[\d.]+" d="M[\d.]+ ([\d.]+)h0.01M', plot)
        self.assertEqual((len(first_heights), len(set(first_heights))), (2, 1))

    def test_the_index_counts_real_points_once_and_by_themselves(self):
        self.call("measure --device sim:mi100 -o sim.json")
        self.call("report -o site/ sim.json", MI100, MI100, MI100.parent)
        self.assertEqual([row[3] for row in rows_of(page("index.html")) if row[0] == "model"], ["16", "24"])
        self.assertEqual([row[-1] for row in rows_of(page("index.html")) if row[0] == "mi100"], ["16 counter points", "24 census points"])
        self.assertEqual(self.json("validate", MI100, MI100.parent)["scores"][0]["answered"], 16)

    def test_an_unfinished_run_says_so_at_the_top(self):
        self.call("report -o page.html", RELEASED / "unfinished.json")
        self.assertIn("is unfinished", (self.folder / "page.html").read_text().partition("<h2")[0])

    def test_a_rebuild_removes_its_own_stale_files_and_no_others(self):
        self.call("report -o site/", MI100, RX7900XTX)
        self.call("report -o site/mine.html", MI100)
        self.write("site/data/notes.json", "{}")
        self.write("site/data/gfx908-mi100-120.csv", "my edits")
        self.call("report -o site/", RX7900XTX)
        self.assertEqual({name for name in files() if "rx7900xtx" not in name},
                         {"index.html", "calculator.html", "mine.html", "data/notes.json", "data/gfx908-mi100-120.csv"})
        self.refused(f"report -o site/ {MI100}", "did not write it")
        self.assertEqual(page("data/gfx908-mi100-120.csv"), "my edits")

    def test_a_rebuild_removes_the_stale_pages_of_version_0_1(self):
        shutil.copytree(RELEASED / "site", "site")
        old_page, = re.findall(r'href="(?!calculator)([^":]+)"', page("index.html"))
        shutil.copy("site/index.html", f"site/{old_page}")
        self.call("report -o site/", MI100)
        self.assertNotIn(old_page, files())

    def test_a_site_inside_its_results_can_be_rebuilt(self):
        shutil.copy(MI100, "mine.json")
        for _ in range(2):
            self.call("report . -o site/")
        self.assertEqual([row[3] for row in rows_of(page("index.html")) if row[0] == "model"], ["16"])
