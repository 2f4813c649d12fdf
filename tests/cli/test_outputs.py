"""No command loses a file: its inputs, its other outputs, a good result, or someone else's."""
import os
import pathlib
import resource
import shutil

from common import CASES, NEW_GPU, PUBLIC_RUNS, Case, needs_probes, stand_in, strict_json
from test_validate import counter_text

GPU = "--device sim:gpu.json"


class Outputs(Case):
    def setUp(self):
        super().setUp()
        self.write("gpu.json", NEW_GPU)
        self.call(f"measure {GPU} -o good.json")

    def contents(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_nothing_changes(self, arguments, message, **options):
        before = self.contents()
        self.refused(arguments, message, **options)
        self.assertEqual(self.contents(), before, arguments)

    def test_a_run_that_counted_nothing_goes_beside_a_good_file(self):
        good = self.read("good.json")
        for options, status, name, outcome in [(f"--device sim:{CASES}/busy.json", 3, "good.partial.json", "disturbed"),
                                               (f"{GPU} --block 2048", 2, "good.partial2.json", "unlaunchable")]:
            self.refused(f"measure {options} -o good.json", "good.json is kept", status)
            self.assertEqual(self.read("good.json"), good)
            self.assertEqual({point["status"] for point in self.read(name)["points"]}, {outcome})

    def test_characterise_on_a_busy_gpu_keeps_both_of_its_files(self):
        self.call(f"characterise {GPU} -o found.json")
        before = [self.read("found.json"), self.read("found.result.json")]
        self.call(f"characterise --device sim:{CASES}/busy.json -o found.json", status=3)
        self.assertEqual([self.read("found.json"), self.read("found.result.json")], before)
        self.assertTrue(self.read("found.result.partial.json")["points"])

    def test_resuming_on_a_busy_gpu_keeps_the_pending_points(self):
        busy = f"--device sim:{CASES}/busy.json"
        begun = self.json(f"measure {busy} --block 64,128", status=3)
        unfinished = {**begun, "complete": False, "points": [], "pending": begun["points"]}
        self.write("out.json", unfinished)
        self.refused(f"measure {busy} --resume out.json", "out.json is kept", 3)
        self.assertEqual(self.read("out.json"), unfinished)

    def test_running_out_of_memory_keeps_the_old_file_and_the_new_points(self):
        good = self.read("good.json")
        limit = 60 << 20
        done = self.call("measure --device sim:780m --block 32 --lds 1:12000 --raw -o good.json", status=2,
                         preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        self.assertIn("out of memory", done.stderr)
        self.assertEqual(self.read("good.json"), good)
        kept = self.read("good.partial.json")
        self.assertGreater(len(kept["points"]), 100)
        self.assertEqual(len(kept["points"]) + len(kept["pending"]), 12000)

    def test_no_output_is_an_input_however_it_is_spelled(self):
        shutil.copy("gpu.json", "a.json")
        os.symlink("a.json", "link.html")
        os.link("a.json", "hard.md")
        os.mkdir("site")
        shutil.copy("good.json", "site/index.html")
        for arguments in [f"measure {GPU} --architecture a.json -o a.json", f"measure {GPU} -o site/../gpu.json",
                          "predict --architecture a.json -o link.html", "report good.json --architecture a.json -o hard.md",
                          "report site/index.html -o site/", "characterise --from good.json -o ./good.json",
                          f"characterise {GPU} --result ./gpu.json"]:
            self.assert_nothing_changes(arguments, "is an input")

    def test_no_two_outputs_are_one_file(self):
        os.symlink("x.json", "dangling.json")
        for options in ["-o x.json --result ./x.json", "-o dangling.json --result x.json", "-o - --result /dev/stdout"]:
            self.assert_nothing_changes(f"characterise {GPU} {options}", "two outputs name the same file")

    def test_a_file_that_was_not_named_is_replaced_only_by_its_writer(self):
        self.write("site/index.html", "<!doctype html><title>My home page</title>")
        self.write("plots/block.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
        shutil.copy("good.json", "found.result.json")
        os.mkdir("other")
        self.call("predict -o other/calculator.html")
        for arguments, writer in [("report good.json -o site/", "report"), ("report good.json -o new.html --svg plots", "report"),
                                  ("report good.json -o other/", "report"), (f"characterise {GPU} -o found.json", "characterise")]:
            self.assert_nothing_changes(arguments, f"`residency {writer}` did not write it")
        for _ in range(2):
            self.call("report good.json -o new/ --svg new")
            self.call(f"characterise {GPU} -o new.json")

    @needs_probes("gfx90a")
    def test_each_gpu_s_file_replaces_only_a_sweep(self):
        self.write("out-hip1.json", NEW_GPU)
        self.assert_nothing_changes("measure --device all --block 64 -o out.json", "did not write it", env=stand_in("mi210,mi250"))
        shutil.copy("good.json", "out-hip1.json")
        self.call("measure --device all --block 64 -o out.json", env=stand_in("mi210,mi250"))
        self.assertEqual(self.read("out-hip1.json")["device"]["name"], "mi250")
        for output in ("-", "/dev/stdout"):
            printed = self.call(f"measure --device all --block 64 -o {output}", env=stand_in("mi210,mi250")).stdout
            self.assertEqual(len(strict_json(printed)), 2)

    def test_standard_output_gets_the_file_and_nothing_else(self):
        self.write("MI100.txt", counter_text(self.read(next(path for path in PUBLIC_RUNS if "mi100" in str(path)))))
        self.write("log", "")
        files, devices = set(os.listdir()), set(os.listdir("/dev"))
        for output in ("-", "/dev/stdout", "/dev/fd/1"):
            for arguments, start in [(f"measure {GPU} -o", '{\n"format"'), (f"measure {GPU} --json -o", '{\n"format"'),
                                     ("import MI100.txt -o", '{\n"format"'), (f"characterise {GPU} -o", '{\n  "name"'),
                                     (f"characterise {GPU} --result", '{\n"format"'), ("report good.json -o", "# Residency"),
                                     ("predict -o", "<!doctype"), ("validate good.json --template", "block,")]:
                printed = self.call(arguments, output).stdout
                self.assertTrue(printed.startswith(start), (arguments, output))
                self.assertNotIn("Wrote", printed)
                if start.startswith("{"):
                    strict_json(printed)
            # The shell's `>> log`.
            self.write("log", "kept\n")
            with open("log", "a") as log:
                self.call(f"measure {GPU} -o {output}", stdout=log)
            self.assertTrue(pathlib.Path("log").read_text().startswith('kept\n{\n"format"'))
        self.assertEqual((set(os.listdir()), set(os.listdir("/dev"))), (files, devices))

    def test_resume_refuses_a_changed_simulation(self):
        whole = self.read("good.json")
        self.write("out.json", {**whole, "complete": False, "points": whole["points"][:3], "pending": whole["points"][3:]})
        for change in [{"architecture": {**NEW_GPU["architecture"], "vgpr_granule": 24}}, {"simulation": {"placement": "random"}}]:
            self.write("gpu.json", {**NEW_GPU, **change})
            self.assert_nothing_changes(f"measure {GPU} --resume out.json", "simulated device's file is not the one")
        self.write("gpu.json", {"comment": "laid out anew", **dict(reversed(NEW_GPU.items()))})
        self.call(f"measure {GPU} --resume out.json")
        self.assertEqual(self.read("out.json"), whole)
