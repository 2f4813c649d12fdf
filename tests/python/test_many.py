"""predict_many: the same answers as predict, from any array, and none from a bad one."""
import concurrent.futures
import unittest

import numpy as np
import pandas as pd
from common import H100_FULL

import residency

FIGURES = ["launchable", "blocks_per_cu", "blocks_per_cu_min", "waves_per_cu", "waves_per_simd"]


class Many(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(2027)

    def assert_as_predict(self, target, calculator="model", **axes):
        answers = residency.predict_many(target, calculator=calculator, **axes)
        self.assertEqual(list(answers), [*FIGURES, "limiter_bits"])
        columns = dict(zip(axes, np.broadcast_arrays(*axes.values()), strict=True))
        self.assertEqual({array.shape for array in answers.values()}, {columns["block"].shape})
        for index in np.ndindex(columns["block"].shape):
            kernel = {key: column[index] for key, column in columns.items()}
            one = residency.predict(target, calculator=calculator, **kernel)
            self.assertEqual([answers[key][index] for key in FIGURES], [getattr(one, key) for key in FIGURES], kernel)
            limiters = [name for name, bit in residency.LIMITER_BITS.items() if answers["limiter_bits"][index] & bit]
            self.assertEqual(limiters, one.limiters, kernel)

    def kernels(self, count, **most):
        return {key: self.random.integers(1, top + 1, count) for key, top in {"block": 1100, "vgprs": 255, "lds": 70_000, **most}.items()}

    def test_every_kind_of_axis(self):
        self.assert_as_predict("mi300x", **self.kernels(700, agprs=100, sgprs=112, streams=4))
        self.assert_as_predict("h100", **self.kernels(700, barriers=16), carveout=self.random.choice([np.nan, 0, 10, 60, 100], 700))
        self.assert_as_predict("gfx1100", **self.kernels(300), wave_size=64, cu_mode=True)
        self.assert_as_predict("gfx1100", **self.kernels(700), wave_size=self.random.choice([32, 64], 700),
                               cu_mode=self.random.choice([False, True], 700))
        self.assert_as_predict("gfx1100", calculator="hip-6", **self.kernels(300))

    def test_an_h100_s_own_counts(self):
        points = pd.DataFrame(residency.load(H100_FULL))
        points = points[points.status == "ok"]
        answers = residency.predict_many("h100", **points[["block", "vgprs", "lds", "barriers", "carveout", "wave_size", "cu_mode"]])
        self.assertGreater(len(points), 8000)
        np.testing.assert_array_equal(answers["blocks_per_cu"], points.blocks_per_cu_max)

    def test_every_type_of_number(self):
        vgprs, expected = [32, 100, 127], [8, 4, 4]
        record = np.array([(0, each) for each in vgprs], dtype="i1,i8")
        arrays = [np.array(vgprs, kind) for kind in ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "q", "f2", "f4", "f8", "g", "O"]]
        series = [pd.Series(vgprs, index=[5, 3, 1], dtype=kind) for kind in ["int64", "Int64", "Float64", "category", "object"]]
        swapped = [np.array(vgprs, kind) for kind in [">i4", ">f8"]]
        for column in [vgprs, tuple(vgprs), *arrays, *series, *swapped, record["f1"], np.ma.array(vgprs)]:
            with self.subTest(column=column):
                self.assertEqual(residency.predict_many("gfx942", block=256, vgprs=column)["blocks_per_cu"].tolist(), expected)

    def test_every_layout(self):
        cube = self.random.integers(1, 257, (5, 7, 22))
        repeated = np.broadcast_to(cube[0, 0], (30, 22))
        for vgprs in [cube, cube.T, cube[::-1, :, ::-2], cube[:, :1], cube[..., :1], cube[1:, 2:, 3:], repeated]:
            self.assert_as_predict("gfx942", block=256, vgprs=vgprs)
        block, vgprs, lds = np.ix_([64, 320, 1024], range(1, 257, 9), range(0, 65536, 5000))
        self.assert_as_predict("gfx942", block=block, vgprs=vgprs, lds=lds)
        self.assert_as_predict("gfx942", block=[[64], [128]], vgprs=range(1, 257), lds=[4096])
        self.assert_as_predict("gfx942", block=np.int64(64), vgprs=100.0)
        self.assert_as_predict("gfx942", block=[], vgprs=100)

    def test_an_empty_cell_leaves_a_setting_unset(self):
        for carveout in [[25, None], [25, np.nan], pd.Series([25, None], dtype="Int64"), np.ma.array([25, 25], mask=[0, 1])]:
            self.assertEqual(residency.predict_many("sm_90", block=64, lds=8192, carveout=carveout)["blocks_per_cu"].tolist(), [7, 25])

    def test_a_bad_value_is_named_with_its_index(self):
        integers = [("i4", -1), ("i4", 65537), ("i4", -2**31), ("i8", 2**32 + 8), ("i8", -2**63), ("u8", 2**64 - 1), ("u4", 2**32 - 1)]
        others = [("f8", 8.5), ("f8", np.nan), ("f8", np.inf), ("f8", -1e300), ("f4", 0.25), ("O", 10**400), ("O", None)]
        for kind, value in integers + others:
            for step in (1, 2):
                vgprs = np.full(1000 * step, 8, kind)[::step]
                vgprs[[700, 900]] = value
                with self.subTest(kind=kind, value=value), self.assertRaisesRegex(ValueError, "^at index 700: vgprs takes whole numbers"):
                    residency.predict_many("gfx942", block=64, vgprs=vgprs)

    def test_bad_arguments(self):
        for target, keywords, words in [
            ("gfx942", {"block": [[64], [64]], "vgprs": [8, 8, 600]}, "at index (0, 2): a kernel on gfx942 has at most 256 VGPRs, not 600"),
            ("gfx1100", {"block": 64, "agprs": [0, 0, 1], "wave_size": [32, 64, 32]}, "at index 2: gfx1100 has no AGPRs"),
            ("gfx942", {"block": 64, "wave_size": [64, 32]}, "at index 1: gfx942 has no wave32 mode"),
            ("gfx1030", {"block": 64, "vgprs": [8, 256], "wave_size": 64, "calculator": "hip-7"}, "1: the calculator has no answer"),
            ("sm_90", {"block": [64], "carveout": [-1]}, "carveout takes whole numbers from 0 to 100, not -1"),
            ("gfx942", {"block": [64, 0]}, "at index 1: block takes whole numbers from 1"),
            ("gfx942", {"block": [64], "vgprs": 8.5}, "vgprs takes whole numbers"),
            ("gfx942", {"block": [64, 128], "vgprs": [1, 2, 3]}, "block is (2,), vgprs is (3,)"),
            ("gfx942", {"block": np.ma.array([64, 64], mask=[0, 1])}, "at index 1"),
            ("gfx942", {"block": pd.Series([64, None], dtype="Int64")}, "at index 1"),
            ("gfx942", {"block": pd.Series([64, 128]), "vgprs": pd.Series([8, 9], index=[1, 0])}, "different indexes"),
            ("gfx942", {"block": ["64"]}, "block takes whole numbers"),
            ("gfx942", {"block": pd.Series(["64"])}, "block takes whole numbers"),
            ("gfx942", {"block": [True]}, "block takes whole numbers"),
            ("gfx942", {"block": [64j]}, "block takes whole numbers"),
            ("gfx942", {"block": {64, 128}}, "block takes whole numbers"),
            ("gfx942", {"vgprs": [8]}, "needs block"),
            ("gfx942", {"block": [64], "vgpr": [8]}, "Did you mean 'vgprs'?"),
            ("sm_90", {"block": [], "calculator": "mesa"}, "does not cover"),
        ]:
            with self.subTest(words=words), self.assertRaises(ValueError) as raised:
                residency.predict_many(target, **keywords)
            self.assertIn(words, str(raised.exception))

    def test_threads_get_their_own_answers(self):
        jobs = [self.kernels(20_000) | {"wave_size": self.random.choice([32, 64], 20_000)} for _ in range(8)]
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda axes: residency.predict_many("gfx1201", **axes), jobs))
        for axes, answers in zip(jobs, together, strict=True):
            np.testing.assert_array_equal(answers["waves_per_cu"], residency.predict_many("gfx1201", **axes)["waves_per_cu"])
