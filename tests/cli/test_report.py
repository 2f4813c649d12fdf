import csv
import importlib.util
import os
import random
import shutil
import unittest
import xml.etree.ElementTree

from common import NEW_GPU, PUBLIC_RUNS, SOURCE, Case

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

    def test_site(self):
        self.call("report -o site/", SOURCE / "results")
        index = (self.folder / "site/index.html").read_text()
        pages = set(os.listdir("site")) - {"index.html"}
        self.assertLessEqual({"calculator.html", "gfx908-mi100-120.html"}, pages)
        for page in pages:
            self.assertIn(f'href="{page}"', index)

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


@unittest.skipUnless(os.environ.get("CI") or (shutil.which("chromedriver") and importlib.util.find_spec("selenium")), "needs Chromium and Selenium")
class Browser(Case):
    def test_pages_work_offline_on_a_phone_and_in_the_dark(self):
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
        from selenium.webdriver.support.select import Select
        options = webdriver.ChromeOptions()
        for flag in ["headless", "disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update",
                     "disable-sync", "no-first-run"] + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 360, "height": 740}})
        browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.addCleanup(browser.quit)

        def open_page(name, plots):
            browser.get((self.folder / name).as_uri())
            self.assertEqual(len(browser.find_elements("css selector", "svg.plot")), plots)
            self.assertEqual(browser.execute_script("return [document.documentElement.scrollWidth, performance.getEntriesByType('resource').length]"), [360, 0])
            clipped = "return [...document.querySelectorAll('svg text')].filter(t => t.getBBox().x + t.getBBox().width > 480).map(t => t.textContent)"
            self.assertEqual(browser.execute_script(clipped), [])

        self.call("measure --device sim:mi300x -o out.json")
        self.call("report out.json -o report.html", PUBLIC_RUNS[0])
        open_page("report.html", 5)
        backgrounds = []
        for scheme in ("light", "dark"):
            browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
            backgrounds.append(browser.find_element("css selector", ".paper").value_of_css_property("fill"))
        self.assertEqual(backgrounds, ["rgb(255, 255, 255)", "rgb(20, 24, 29)"])

        self.call("predict -o calculator.html")
        open_page("calculator.html", 4)
        chance = random.Random(7)
        for target, mode, options in [("gfx908", 0, ""), ("mi355x", 0, ""), ("gfx1100", 0, ""), ("gfx1030", 3, "--wave-size 64 --cu-mode"), ("sm_90", 0, "")]:
            Select(browser.find_element("id", "target")).select_by_value(target)
            Select(browser.find_element("id", "mode")).select_by_index(mode)
            for _ in range(4):
                kernel = {"block": chance.randint(1, 512), "vgprs": chance.randint(1, 128), "lds": chance.randint(0, 20000)}
                kernel.update({} if target == "sm_90" else {"sgprs": chance.randint(1, 104)})
                for name, value in kernel.items():
                    browser.find_element("id", name).clear()
                    browser.find_element("id", name).send_keys(str(value))
                answer = self.json(f"predict --target {target} {options}", *(f"--{name} {value}" for name, value in kernel.items()))
                self.assertRegex(browser.find_element("id", "answer").text, rf"^{answer['blocks_per_cu']} blocks? per {answer['unit']}: {answer['waves_per_cu']} of")
                self.assertEqual(browser.find_element("id", "limiter").text, f"Limited by {' and '.join(answer['limiters'])}.")
        browser.find_element("id", "block").send_keys("0000")
        self.assertIn("from 1 to 1024", browser.find_element("id", "answer").text)
        self.assertEqual(browser.get_log("browser"), [])
