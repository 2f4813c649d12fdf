"""The pages in Chromium, at the width of a phone."""
import importlib.util
import os
import random
import re
import shutil
import unittest

import profiles
from common import H100_FULL, PUBLIC_RUNS, SOURCE, Case

PHONE_WIDTH = 360


@unittest.skipUnless(os.environ.get("CI") or (shutil.which("chromedriver") and importlib.util.find_spec("selenium")), "needs Chromium")
class Browser(Case):
    @classmethod
    def setUpClass(cls):
        from selenium import webdriver
        from selenium.webdriver.chrome.service import Service
        options = webdriver.ChromeOptions()
        flags = ["headless", "disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync",
                 "no-first-run"]
        for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(f"--{flag}")
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": PHONE_WIDTH, "height": 740}})
        cls.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, name, address=""):
        self.browser.get((self.folder / name).as_uri() + address)

    def calculator(self, options=""):
        self.call(f"predict -o calculator.html {options}")
        self.browser.get("about:blank")
        self.open("calculator.html")

    def script(self, code, *arguments):
        return self.browser.execute_script(code, *arguments)

    def text(self, element):
        return self.browser.find_element("id", element).text

    def choose(self, **values):
        from selenium.webdriver.support.select import Select
        for name, value in values.items():
            Select(self.browser.find_element("id", name)).select_by_value(value)

    def type(self, **values):
        for name, value in values.items():
            self.browser.find_element("id", name).clear()
            self.browser.find_element("id", name).send_keys(str(value))

    def assert_fits_a_phone(self, least_plots):
        self.assertEqual(self.script("return [document.documentElement.scrollWidth, performance.getEntriesByType('resource').length]"),
                         [PHONE_WIDTH, 0])
        self.assertGreaterEqual(len(self.browser.find_elements("css selector", "svg.plot")), least_plots)
        self.assertEqual(self.script("""return [...document.querySelectorAll('svg text')].filter((text) => {
            const {x, width} = text.getBBox(), svg = text.ownerSVGElement;
            const pixels = parseFloat(getComputedStyle(text).fontSize) * svg.clientWidth / svg.viewBox.baseVal.width;
            return x < 0 || x + width > svg.viewBox.baseVal.width || pixels < 12;
        }).map((text) => text.textContent)"""), [])
        self.assertEqual(self.script("""return [...document.querySelectorAll('th')].filter(
            (th) => th.textContent.startsWith('wrong') && th.getBoundingClientRect().right > innerWidth).length"""), 0)

    def test_the_calculator_says_what_predict_says(self):
        self.calculator()
        chance = random.Random(7)
        amd = {"sgprs": (1, 102), "lds": (0, 40000)}
        cases = [("mi100", "", {**amd, "agprs": (0, 130), "streams": (1, 6)}), ("mi355x", "", {**amd, "agprs": (0, 256)}),
                 ("gfx803", "", amd), ("gfx1010", "", amd), ("rx7900xtx", "", amd), ("rx6900xt", "wave64-cu", amd),
                 ("h100", "", {"lds": (0, 60000), "barriers": (0, 16), "carveout": (0, 100)}), ("sm_80", "", {"lds": (0, 170000)})]
        for target, mode, ranges in cases:
            for _ in range(20):
                kernel = {name: chance.randint(*ends) for name, ends in {"block": (1, 1040), "vgprs": (1, 200), **ranges}.items()}
                kernel["block"] //= chance.choice([1, 4]) if kernel["block"] > 4 else 1
                kernel["lds"] //= chance.choice([1, 16])
                self.assert_agrees(target, mode, kernel)

    def assert_agrees(self, target, mode, kernel):
        address = "&".join(f"{name}={value}" for name, value in {"target": target, "mode": mode, **kernel}.items())
        shown = self.script("""location.hash = arguments[0]; dispatchEvent(new Event('hashchange'));
            return Object.fromEntries([...document.querySelectorAll('p[id]')].map((each) => [each.id, each.textContent]))""", address)
        options = " ".join(f"--{name} {value}" for name, value in kernel.items()) + (" --wave-size 64 --cu-mode" if mode else "")
        printed = self.call(f"predict --target {target} {options}").stdout
        if reason := re.search("cannot launch: (.*)", printed):
            self.assertEqual(shown["answer"], f"This kernel cannot launch: {reason[1]}", address)
        else:
            blocks, waves, limiter = re.search(r", (\d+ blocks? per \w+): (\d+) .*(Limited by .*)", printed).groups()
            self.assertTrue(shown["answer"].startswith(f"{blocks}: {waves} of"), address)
            self.assertEqual(shown["limiter"], limiter, address)
            self.assertEqual(shown["total"].split(), "".join(re.findall("Whole device.*", printed, re.S)).split(), address)
        self.assertEqual(shown["next"], re.search("Next step.*", printed)[0], address)
        self.assertEqual(shown["notes"].count("Uncertain"), printed.count("Uncertain"), address)
        self.assertEqual(*(re.findall(r"as few as \d+", words) for words in (shown["notes"], printed)), address)

    def test_sizes_are_read_as_people_write_them(self):
        self.calculator("--target mi210")
        for lds in ("16K", "0x4000", " 16 KiB"):
            self.type(lds=lds)
            self.assertRegex(self.text("answer"), "^4 blocks")
        self.type(lds=0, block="1K")
        self.assertRegex(self.text("answer"), "^2 blocks")
        for typed in ("16.5", "16,384", "1e3", "-1"):
            self.type(lds=typed)
            self.assertIn("must be a whole number", self.text("answer"))

    def test_it_opens_with_all_that_predict_was_given(self):
        self.calculator("--target mi300x --block 256 --vgprs 64 --agprs 128")
        self.assertRegex(self.text("answer"), "^2 blocks")
        self.type(vgprs=128, agprs=256)
        self.assertRegex(self.text("answer"), "^1 block")
        self.type(vgprs=384)
        self.assertIn("enter 256, and 128 AGPRs", self.text("answer"))
        options = "--target mi100 --block 128:512 --lds 20K --streams 4"
        self.calculator(options)
        answer = self.json(f"predict {options}")
        self.assertIn(f"{', '.join(map(str, answer['recommended_blocks']))}. With {answer['block']} threads", self.text("recommended"))
        self.assertIn(f"on 4 streams: {answer['device']['blocks']} blocks", self.text("total"))

    def test_back_reload_and_the_address_keep_the_inputs(self):
        self.calculator()
        self.choose(target="gfx1100", mode="wave64-cu")
        self.type(block=128, vgprs=97)
        address, answer = self.browser.current_url, self.text("answer")
        self.assertRegex(answer, "^7 blocks per CU")  # 768 / 108 waves on each of two SIMDs.
        self.write("other.html", "<link rel=icon href=data:,>")
        for leave, come_back in [(lambda: self.open("other.html"), self.browser.back), (lambda: None, self.browser.refresh),
                                 (lambda: self.open("other.html"), lambda: self.browser.get(address))]:
            leave()
            come_back()
            self.assertEqual((self.text("answer"), self.browser.find_element("id", "vgprs").get_property("value")), (answer, "97"))
        self.type(vgprs=96)
        self.assertRegex(self.text("answer"), "^8 blocks per CU")
        self.open("calculator.html", "#target=gfx9999")
        self.assertIn("does not know", self.text("answer"))

    def test_targets_are_grouped_and_the_mode_outlasts_one_that_lacks_it(self):
        self.calculator()
        groups = dict(self.script("""return [...document.querySelectorAll('optgroup')].map(
            (group) => [group.label, [...group.children].map((option) => option.value)])"""))
        self.assertEqual(list(groups), ["AMD devices", "AMD targets", "NVIDIA devices", "NVIDIA targets"])
        order = [groups["AMD targets"].index(name) for name in ("gfx803", "gfx908", "gfx90a", "gfx942", "gfx1030")]
        self.assertEqual(order, sorted(order))
        self.assertLess(groups["NVIDIA targets"].index("sm_90"), groups["NVIDIA targets"].index("sm_100"))
        self.choose(target="gfx1030", mode="wave64-wgp")
        for target in ("sm_80", "gfx1100"):
            self.choose(target=target)
        self.assertEqual(self.browser.find_element("id", "mode").get_property("value"), "wave64-wgp")

    def test_a_doubt_shows_only_where_it_changes_the_answer(self):
        self.calculator("--target sm_80 --block 64 --lds 24576")
        self.assertNotIn("Uncertain", self.text("notes"))
        self.type(lds=8192)
        self.assertIn("Uncertain", self.text("notes"))

    def test_steps_are_read_by_keyboard_pointer_and_touch(self):
        from selenium.webdriver.common.keys import Keys
        self.calculator("--target gfx90a --block 256 --vgprs 100")
        figure = self.browser.find_elements("tag name", "figure")[1]
        plot, caption = figure.find_element("tag name", "svg"), figure.find_element("tag name", "figcaption")
        self.assertEqual(caption.text, "97-128 VGPRs: 4 blocks, 16 waves")
        plot.send_keys(Keys.ARROW_LEFT)
        self.assertEqual(caption.text, "81-96 VGPRs: 5 blocks, 20 waves")
        box = self.script("arguments[0].scrollIntoView(); return arguments[0].getBoundingClientRect().toJSON()", plot)
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 0.9 * box["width"], "y": box["y"] + 100})
        self.assertEqual(caption.text, "169-256 VGPRs: 2 blocks, 8 waves")
        for kind, points in [("touchStart", [{"x": 0.15 * box["width"], "y": box["y"] + 100}]), ("touchEnd", [])]:
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.assertEqual(caption.text, "0-64 VGPRs: 8 blocks, 32 waves")

    def test_a_point_can_be_looked_up(self):
        from selenium.webdriver.support.select import Select
        self.call("report -o h100.html", H100_FULL)
        self.open("h100.html")
        for label, value in [("threads per block", "256"), ("registers per thread", "96"), ("bytes of shared memory", "none")]:
            Select(self.browser.find_element("xpath", f"//label[text()='{label}']/select")).select_by_visible_text(value)
        self.assertEqual(self.text("lookup-rows").split(), "blocks warps model runtime 2 16 2 2".split())
        self.assertIn("warp size 32", self.text("lookup-count"))

    def test_pages_work_offline_on_a_phone_and_in_the_dark(self):
        self.call("measure --device sim:mi300x -o out.json")
        self.call("measure --device sim:mi300x --suite sharing -o sharing.json")
        self.call("report out.json -o overlay.html", PUBLIC_RUNS[0])
        self.call("report out.json sharing.json -o site/", H100_FULL, PUBLIC_RUNS[0], SOURCE / "results/amd/gfx942")
        profiles.write_rocpd(self.folder / "profile/1_results.db", [profiles.Launch()], "mi300x")
        self.call("profile profile -o profile.html")
        for name, plots in [("site/index.html", 0), ("site/gfx942-mi300x-304-simulated.html", 8), ("site/gfx942-mi300a-228.html", 3),
                            ("site/sm_90-nvidia-h100-80gb-hbm3-132.html", 5), ("site/calculator.html", 5), ("profile.html", 1),
                            ("overlay.html", 5)]:
            with self.subTest(name):
                self.open(name)
                self.assert_fits_a_phone(plots)
        backgrounds = []
        for scheme in ("light", "dark"):
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
            backgrounds.append(self.browser.find_element("css selector", ".paper").value_of_css_property("fill"))
        self.assertEqual(backgrounds, ["rgb(255, 255, 255)", "rgb(20, 24, 29)"])
        self.open("site/calculator.html", "#target=h100&block=1&lds=227K")
        self.assert_fits_a_phone(3)
