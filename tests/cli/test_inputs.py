"""Bad input gets exit status 2 and its cause, and untidy input reads like clean input."""
import json

from common import NEW_GPU, PUBLIC_RUNS, Case


class Inputs(Case):
    def test_malformed_axes(self):
        for axis in ["0", "-4", "64:1024:0", "99999999999999999999", "4000000K", "64,,128", "1.5", "128:64", "1:2:3:4", "64x"]:
            self.refused(f"measure --device sim:mi210 --block={axis}", "--block")

    def test_limits(self):
        self.refused("measure --block 1:1001 --lds 1:1000", "the limit is 1000000")
        self.refused("measure --lds 0:200M", "the limit is 1000000")
        self.refused("measure --device sim:mi300x --suite lds --streams 1,2 --raw", "--raw could keep")
        self.write("deep.json", "[" * 1_000_000)
        self.refused("validate deep.json", "nested deeper than the limit")
        with open("huge.json", "wb") as file:
            file.truncate(1 << 31)
        self.refused("validate huge.json", "not valid JSON")
        for arguments in ["import huge.json", "predict --architecture huge.json"]:
            self.refused(arguments, "larger than the limit")
        self.refused("validate /dev/zero", "is a device")

    def test_mistyped_names_get_a_suggestion(self):
        for arguments, name in [("mesure", "measure"), ("measure --suite quik", "quick"), ("measure --blok 64", "--block"),
                                ("measure --device sim:mi300", "mi300a"), ("measure --device mi210", "sim:mi210"),
                                ("predict --target gfx9a", "gfx90a"), ("predict --target mi210 --calculator llvm22", "llvm-22")]:
            self.refused(arguments, f"Did you mean '{name}'?")

    def test_every_help_has_an_example(self):
        for name in "devices measure predict inspect import validate characterise compare report publish selftest".split():
            self.assertIn(f"Examples:\n  residency {name}", self.call(name, "--help").stdout)
            self.assertIn(name, self.call("--help").stdout)

    def test_json_as_editors_save_it(self):
        for contents, arguments in [(json.dumps(NEW_GPU, indent=2), "predict --block 64 --architecture"),
                                    (PUBLIC_RUNS[0].read_text(), "validate --calculator triton")]:
            clean = self.json(arguments, self.write("file.json", contents))
            for untidy in [contents.replace("\n", "\r\n").encode("utf-8-sig"), contents.encode("utf-16"),
                           "// a title\n\n" + contents.replace('"cus"', '"CUs"')]:
                self.assertEqual(self.json(arguments, self.write("file.json", untidy)), clean)

    def test_bad_architecture_files(self):
        for change, message in [({"lds_granul": 512}, "Did you mean 'lds_granule'"), ({"vgpr_granule": 0}, "architecture.vgpr_granule"),
                                ({"wave_size": None}, "'wave_size' is missing"), ({"simds_per_cu": "4"}, "not a string")]:
            self.write("gpu.json", {**NEW_GPU, "architecture": {**NEW_GPU["architecture"], **change}})
            self.refused("measure --device sim:gpu.json", message)
        self.write("gpu.json", {**NEW_GPU, "cus_per_engine": [3, 3]})
        self.refused("predict --architecture gpu.json", "2 numbers that add up to 7")

    def test_bad_results(self):
        result = json.loads(PUBLIC_RUNS[0].read_text())
        for contents, message in [({**result, "version": 3}, "use a newer residency"), (NEW_GPU, "not a result file"),
                                  ({**result, "points": [{**result["points"][0], "waves": -1}]}, "points[0].waves"),
                                  (json.dumps(result)[:500], "not valid JSON"), ("", "not valid JSON")]:
            self.write("bad.json", contents)
            for arguments in ["validate", "report", "publish", "characterise --from", "compare bad.json"]:
                self.refused(f"{arguments} bad.json", message)

    def test_no_value_in_a_result_crashes_a_reader(self):
        self.write("gpu.json", {**NEW_GPU, "target": "gfx1100"})
        result = self.json("measure --device sim:gpu.json --block 64,96 --vgprs 8,200")

        def places(value):
            for key in (value if isinstance(value, dict) else range(min(1, len(value)))):
                if isinstance(value[key], (dict, list)):
                    yield from places(value[key])
                yield value, key
        for holder, key in [*places(result["device"]), *places(result["points"][0])]:
            original = holder[key]
            for extreme in {int: [0, 10**9], list: [[], [10**9] * 3]}.get(type(original), []):
                holder[key] = extreme
                self.write("odd.json", result)
                for arguments in ["report odd.json -o odd.html", "characterise --from odd.json"]:
                    with self.subTest(key=key, extreme=extreme):
                        self.call(arguments, status=(0, 1, 2))
            holder[key] = original
