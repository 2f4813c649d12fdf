"""Runs the commands that the docs show, with the stand-in for a GPU."""
import json
import os
import re
import shutil

import profiles
from binaries import FOR_TWO_TARGETS, HIP_STUBS, TWO_KERNELS
from common import BUILD, CLANG, PUBLIC_RUNS, SOURCE, Case, needs_probes, stand_in
from test_validate import counter_text
from traces import all_waves, occupancy, wave_table

PAGES = [SOURCE / "README.md", SOURCE / "CONTRIBUTING.md", *sorted((SOURCE / "docs").glob("*.md"))]


class Docs(Case):
    @needs_probes("gfx90a")
    def test_commands(self):
        self.write("two.hip", HIP_STUBS + TWO_KERNELS)
        self.call(f"{FOR_TWO_TARGETS} -fPIC -c two.hip -o kernels.o", program=CLANG)
        shutil.copy("kernels.o", "old-kernels.o")
        self.write("MI100.txt", counter_text(json.loads(next(path for path in PUBLIC_RUNS if "mi100" in str(path)).read_text())))
        self.write("filled-in.csv", "block,streams,vgprs,agprs,sgprs,lds,wave_size,cu_mode,blocks_per_cu\n256,1,24,0,0,0,32,0,8\n")
        waves = all_waves()["mi300_gemmv2"]
        self.write("waves.csv", wave_table(waves))
        self.write("att/occupancy.json", occupancy(waves, dispatch={"thread_dim_x": 256, "vgprs": 256, "sgprs": 80, "lds_size": 51200}))
        self.write("att/1_gfx942_code_object_id_1.out", "")
        profiles.write_rocpd(self.folder / "rocprof-output/1_results.db", [profiles.Launch()], "mi300x")
        env = stand_in(PATH=f"{BUILD}/bin:{os.environ['PATH']}")
        commands = 0
        for page in PAGES:
            shutil.rmtree("results", ignore_errors=True)
            shutil.copytree(SOURCE / "results", "results")
            (self.folder / "mine.csv").unlink(missing_ok=True)
            for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S):
                for line in re.findall(r"^residency(?:-bench)? .*", block, re.M):
                    with self.subTest(page=page.name, line=line):
                        self.call(self.write("line.sh", line), program="bash", env=env)
                    commands += 1
        self.assertGreater(commands, 25)

    def test_links(self):
        for page in [*PAGES, SOURCE / "results" / "README.md"]:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), (page.name, target))

    def test_the_readme_s_scoreboard_and_plot_are_the_product_s(self):
        readme = (SOURCE / "README.md").read_text()
        self.assertIn(self.call("validate --markdown", SOURCE / "results" / "amd").stdout, readme)
        self.call("report --svg plots", next(path for path in PUBLIC_RUNS if "rx7900xtx" in str(path)))
        self.assertEqual((self.folder / "plots/block.svg").read_text(), (SOURCE / "docs/rx7900xtx-block.svg").read_text())
        self.call("report --svg plots", next((SOURCE / "results").glob("amd/*/*/imported-trace-quant*")))
        self.assertEqual((self.folder / "plots/timeline.svg").read_text(), (SOURCE / "docs/mi350x-timeline.svg").read_text())
