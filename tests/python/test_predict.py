"""predict, beside the command line."""
import pickle

import numpy as np
from common import NEW_GPU, Case

import residency
from residency._axes import AXES, SETTINGS

QUESTIONS = [
    ("mi300x", {"block": 256, "vgprs": 100}),
    ("AMD-Instinct-MI100", {"block": 384, "vgprs": 24, "agprs": 30, "sgprs": 90, "streams": 4}),
    ("gfx1100", {"block": 192, "vgprs": 97, "wave_size": 64, "cu_mode": True}),
    ("gfx1010", {"block": 32, "lds": 4200}),
    ("h100", {"block": 64, "registers": 40, "shared": 8192, "barriers": 16, "carveout": 25, "scratch": 64}),
    ("sm_90", {"block": 64, "carveout": 0}),
    ("gfx90a", {"block": 1024, "vgprs": 129}),
    ("gfx90a", {"block": 256, "vgprs": 99, "calculator": "llvm-22"}),
    ("gfx1030", {"block": 256, "vgprs": 64, "calculator": "HIP-6"}),
    ("gfx1100", {"vgprs": 97}),
    ("gfx90a", {"block_range": (128, 512), "vgprs": 64}),
    ("gfx942", {"block": 256, "limits": True}),
    ("gfx90a", {"block": 512, "waves_per_simd": 5.5, "agprs": 8}),
    ("sm_90", {"blocks_per_cu": 4}),
]


def options_for(target, keywords):
    options = [f"--target={target}"]
    for keyword, value in keywords.items():
        if keyword == "block_range":
            options.append(f"--block={value[0]}:{value[1]}")
        else:
            options.append("--" + keyword.replace("_", "-") + ("" if value is True else f"={value}"))
    return options


class Predict(Case):
    def test_attributes_are_the_command_line_s_keys(self):
        keys = set()
        for target, keywords in QUESTIONS:
            with self.subTest(target=target, **keywords):
                expected = self.json("predict", *options_for(target, keywords))
                answer = residency.predict(target, **keywords)
                self.assertEqual({key: getattr(answer, key) for key in expected}, expected)
                self.assertEqual([type(getattr(answer, key)) for key in expected], [type(value) for value in expected.values()])
                self.assertEqual(answer.to_dict(), expected)
                self.assertEqual(f"{answer}\n", self.call("predict", *options_for(target, keywords)).stdout)
                keys |= set(expected)
        self.assertEqual(set(residency.Prediction.__annotations__) - set(SETTINGS), keys - set(SETTINGS))

    def test_an_absent_key_is_none_and_an_unknown_one_is_an_error(self):
        answer = residency.predict("gfx90a", block=256)
        self.assertEqual({getattr(answer, key) for key in ["reason", "device", "budget", *SETTINGS]}, {None})
        self.assertIn("next_step", dir(answer))
        with self.assertRaisesRegex(AttributeError, "blocks_per_sm"):
            _ = answer.blocks_per_sm

    def test_every_axis_is_a_keyword_and_an_option(self):
        options = self.call("predict --help").stdout
        for axis in AXES:
            self.assertIn("--" + axis.key.replace("_", "-"), options)
            self.assertIn(axis.help, residency.predict.__doc__)
            with self.assertRaisesRegex(ValueError, f"^{axis.key} takes .*, not -2$"):
                residency.predict("gfx90a", **{axis.key: -2})

    def test_errors_have_the_command_line_s_words(self):
        for target, keywords in [
            ("mi3000x", {"block": 64}),
            ("gfx1100", {"block": 64, "agprs": 8}),
            ("gfx90a", {"block": 64, "vgprs": 300}),
            ("gfx90a", {"block": 64, "wave_size": 32}),
            ("gfx90a", {"block": 64, "carveout": 50}),
            ("gfx90a", {"block": 64, "calculator": "lvm-22"}),
            ("sm_90", {"block": 64, "calculator": "mesa"}),
            ("gfx1030", {"block": 64, "vgprs": 256, "wave_size": 64, "calculator": "hip-7"}),
            ("gfx90a", {"block": 1024, "blocks_per_cu": 3}),
        ]:
            with self.subTest(target=target, **keywords), self.assertRaises(ValueError) as raised:
                residency.predict(target, **keywords)
            printed = self.call("predict", *options_for(target, keywords), status=2).stderr
            self.assertEqual(f"residency: {raised.exception}\n", printed)

    def test_numbers_of_any_type(self):
        for block in [256, 256.0, np.int16(256), np.uint64(256), np.float32(256), np.array(256)]:
            self.assertEqual(residency.predict("mi300x", block=block, vgprs=100, lds=None).blocks_per_cu, 4)
        self.assertEqual(residency.predict("gfx1100", block=384, cu_mode=np.True_).blocks_per_cu, 2)
        self.assertIsNone(residency.predict("sm_90", block=64, carveout=float("nan")).carveout)

    def test_what_is_not_a_count_is_refused(self):
        for value in [0, -64, 64.5, float("nan"), float("inf"), 2**32 + 64, 10**400, True, np.True_, "64", b"64", [64], np.array([64]),
                      np.array([]), 64j, np.complex64(64), np.array("64"), np.array(True), np.ma.masked, object()]:
            with self.subTest(value=value), self.assertRaisesRegex(ValueError, "^block takes whole numbers from 1 to 65536, not "):
                residency.predict("gfx90a", block=value)

    def test_bad_keywords(self):
        for keywords, words in [
            ({"vgpr": 8}, "unexpected argument 'vgpr'. Did you mean 'vgprs'?"),
            ({"vgpr": None}, "unexpected argument"),
            ({"vgprs": 8, "registers": 8}, "another name"),
            ({"cu_mode": 2}, "True or False"),
            ({"calculator": None}, "takes a name"),
            ({"calculator": "runtime"}, "stored when a point is measured"),
            ({"waves_per_simd": 0}, "above 0"),
            ({"waves_per_simd": float("nan")}, "above 0"),
            ({"waves_per_simd": 4, "blocks_per_cu": 2}, "cannot be used with blocks_per_cu"),
            ({"blocks_per_cu": 2, "lds": 64}, "cannot be used with lds"),
            ({"block_range": (128, 512), "block": 64}, "cannot be used with block"),
            ({"block_range": (512, 128)}, "from 512"),
            ({"block_range": 128}, "a pair"),
        ]:
            with self.subTest(**keywords), self.assertRaises(ValueError) as raised:
                residency.predict("gfx90a", **keywords)
            self.assertIn(words, str(raised.exception))
        self.assertRaises(TypeError, residency.predict, "gfx90a", vgpr=8)
        self.assertRaisesRegex(ValueError, "one name", residency.predict, ["gfx90a"], block=64)

    def test_an_answer_survives_pickling(self):
        answer = pickle.loads(pickle.dumps(residency.predict("mi300x", block=256, vgprs=100)))
        self.assertEqual((answer.blocks_per_cu, answer.next_step["shed"]), (4, {"vgprs": 4}))
        self.assertEqual(answer, residency.predict("MI300X", block=256, vgprs=100))
        self.assertNotEqual(answer, residency.predict("mi300x", block=256, vgprs=99))
        self.assertIn("Limited by vgprs", str(answer))

    def test_an_architecture_file(self):
        gpu = residency.read_architecture(self.write("gpu.json", NEW_GPU))
        expected = self.json("predict --architecture gpu.json --block 96 --vgprs 100")
        self.assertEqual(residency.predict(gpu, block=96, vgprs=100).to_dict(), expected)
        self.assertRaisesRegex(ValueError, "missing.json", residency.read_architecture, "missing.json")

    def test_version(self):
        self.assertEqual(f"residency {residency.__version__}\n", self.call("--version").stdout)
