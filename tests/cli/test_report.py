import csv
import os
import xml.etree.ElementTree

from common import NEW_GPU, Case

HOSTILE = '=1+1</text></script><img src=x onerror="document.title=1">[a](b)'


class Report(Case):
    def test_formats(self):
        self.call("measure --device sim:mi100 -o out.json")
        self.call("report out.json -o report.md --svg plots")
        self.assertEqual(sorted(os.listdir("plots")), ["block.svg", "chip.svg", "lds.svg", "streams.svg", "vgprs.svg"])
        chip = xml.etree.ElementTree.parse("plots/chip.svg")
        self.assertEqual(len([each for each in chip.iter() if "cell" in each.get("class", "")]), 120)
        markdown = (self.folder / "report.md").read_text()
        for part in ["(plots/block.svg)", "no evidence", "| model | 24 | 18 | 0 | 0 | 0 | 6 | 0 | 0 |", "## Disagreements", "probe hash"]:
            self.assertIn(part, markdown)
        self.call("report out.json -o points.csv")
        with open("points.csv") as file:
            row = list(csv.DictReader(file))[6]
        self.assertEqual([row[key] for key in ("origin", "block", "waves", "model_waves", "limiter")], ["simulated", "256", "4096", "4096", "queue"])

    def test_names_stay_text(self):
        self.write("gpu.json", {**NEW_GPU, "name": HOSTILE})
        self.call("measure --device sim:gpu.json -o out.json")
        for output in ["r.html", "r.md", "r.csv", "site/"]:
            self.call("report out.json --svg plots -o", output)
        self.call("predict --architecture gpu.json -o calculator.html")
        for path in [*self.folder.glob("**/*.html"), *self.folder.glob("plots/*"), self.folder / "r.md"]:
            self.assertNotIn("<img", path.read_text(), path)
        self.assertIn("=1+1</text>", "".join(xml.etree.ElementTree.parse("plots/block.svg").getroot().itertext()))
        self.assertNotIn("[a](b)", (self.folder / "r.md").read_text())
        self.assertIn("\n\"'=1+1", (self.folder / "r.csv").read_text())
