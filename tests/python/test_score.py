"""score, beside validate."""
import csv
import dataclasses
import functools
import pathlib

import numpy as np
from common import H100_FULL, NEW_GPU, PUBLIC_RUNS, Case

import residency

COUNTS = ["answered", "exact", "close", "placement", "unfilled", "lower_bound", "wrong", "unanswered"]
MI210 = next(path for path in PUBLIC_RUNS if "mi210" in str(path))


def counts_of(score):
    return {key: (score if isinstance(score, dict) else dataclasses.asdict(score))[key] for key in COUNTS}


def slots_only(target, block, wave_size):
    return None if target == "gfx908" else 32 // -(-block // wave_size)


class Score(Case):
    def test_a_function_gets_the_verdicts_of_its_predictions_file(self):
        published = residency.published_results()
        rows = list(csv.DictReader(self.call("validate", published, "--template").stdout.splitlines()))
        with open("mine.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            for row in rows:
                if not any(row.get(setting) for setting in residency._axes.SETTINGS):
                    writer.writerow(row | {"blocks_per_cu": slots_only(row["target"], int(row["block"]), int(row["wave_size"]))})
        expected = self.json("validate", published, "--predictions mine.csv")
        score = residency.score(slots_only)
        self.assertEqual(counts_of(score), counts_of(expected["scores"][0]))
        self.assertGreater(min(score.exact, score.wrong, score.unanswered), 0)
        for miss, disagreement in zip(score.misses, expected["disagreements"], strict=True):
            self.assertEqual(miss, miss | disagreement | {"calculator": "slots_only"})
            self.assertEqual(miss["predicted_blocks_per_cu"], slots_only(miss["target"], miss["block"], miss["wave_size"]))
        self.assertFalse(score or score.passed or score.as_good_as_model)

    def test_built_in_calculators_and_predict_itself(self):
        expected = {each["calculator"]: counts_of(each) for each in self.json("validate", residency.published_results())["scores"]}
        for name in ["model", "runtime", "hip-6"]:
            self.assertEqual(counts_of(residency.score(name)), expected[name])
        one_kernel_each = [H100_FULL, residency.published_results() / "amd"]
        for returns in ["blocks_per_cu", "waves_per_cu"]:
            score = residency.score(residency.predict, one_kernel_each, returns=returns)
            self.assertEqual(counts_of(score), counts_of(residency.score("model", one_kernel_each)))
        self.assertTrue(residency.score(residency.predict).as_good_as_model)
        self.assertTrue(residency.score(residency.predict, H100_FULL))

    def test_the_misses_are_shown(self):
        score = residency.score(lambda block, shared: min(32, 2048 // block), [H100_FULL])
        miss = next(miss for miss in score.misses if (miss["block"], miss["vgprs"], miss["lds"]) == (256, 128, 0))
        self.assertEqual((miss["target"], miss["measured_blocks_per_cu"], miss["predicted_blocks_per_cu"]), ("sm_90", 2, 8))
        self.assertEqual(sum(group["points"] for group in score.groups), len(score.misses))
        self.assertRegex(repr(score), r"(?s)wrong.*NVIDIA H100.*too high")

    def test_an_answer_from_numpy(self):
        expected = counts_of(residency.score(lambda block: 8, MI210))
        for answer in [8.0, np.int32(8), np.float32(8), np.array(8)]:
            self.assertEqual(counts_of(residency.score(lambda block, answer=answer: answer, MI210)), expected)

    def test_no_answer_is_no_pass(self):
        score = residency.score(lambda block: None, MI210)
        self.assertEqual((score.answered, score.unanswered, score.passed, score.as_good_as_model), (0, 16, False, False))

    def test_inputs_go_by_name_once_for_each_kernel(self):
        calls = []
        residency.score(lambda device, *, block, registers, granule=8, **others: calls.append((device, block, granule, others)), MI210)
        self.assertEqual(sorted(block for _, block, _, _ in calls), sorted(set(residency.load(MI210)["block"])))
        device, _, granule, others = calls[0]
        self.assertEqual((device, granule, others["target"], others["wave_size"], others["carveout"]), ("mi210", 8, "gfx90a", 64, None))
        self.assertIs(others["cu_mode"], False)
        self.assertFalse({"vgprs", "streams"} & set(others))
        partial = functools.partial(lambda block, slots, lds_granule=1: slots // -(-block // 64), slots=32)
        self.assertEqual(residency.score(partial, MI210).answered, 16)

    def test_a_setting_is_asked_only_of_a_function_that_takes_it(self):
        self.call("measure --device sim:h100 --block 64 --barriers 0,16 -o sim.json")
        blind = residency.score(lambda block: 32, "sim.json")
        self.assertEqual((blind.exact, blind.unanswered, blind.evidence), (1, 1, False))
        self.assertIn("no evidence", blind.text)
        self.assertEqual(residency.score(lambda block, barriers: 64 // (barriers or 2), "sim.json").exact, 2)

    def test_a_function_is_not_asked_about_two_kernels(self):
        self.call("measure --device sim:mi210 --block 256 --lds 24K --beside block=64,lds=4K -o sim.json")
        self.assertEqual((residency.score("model", "sim.json").exact, residency.score(residency.predict, "sim.json").unanswered), (1, 1))

    def test_an_architecture_file(self):
        self.write("gpu.json", NEW_GPU)
        self.call("measure --device sim:gpu.json --block 64,128 -o sim.json")
        self.assertEqual(residency.score("model", "sim.json").answered, 0)
        self.assertEqual(residency.score("model", "sim.json", architecture=pathlib.Path("gpu.json")).exact, 2)

    def test_bad_calculators(self):
        for calculator, words in [
            (lambda point: 1, "no input to give <lambda> for 'point'"),
            (lambda block, vgpr: 1, "Did you mean 'vgprs'?"),
            (lambda block, lds_bytes=0: 1, "Did you mean 'lds'?"),
            (lambda block, num_vgprs=0, **others: 1, "Did you mean 'vgprs'?"),
            (lambda block, smem_size=0: 1, "Did you mean 'shared'?"),
            (lambda block, /: 1, "passed by name"),
            (lambda vgprs: 1, "no parameter 'block'"),
            (lambda block: -1, "<lambda>(block=32) returned -1, which is not a count"),
            (lambda block: float("nan"), "not a count"),
            (lambda block: "4", "not a count"),
            (lambda block: True, "not a count"),
            ("lvm-22", "Did you mean 'llvm-22'?"),
            (7, "a function or a name"),
        ]:
            with self.subTest(words=words), self.assertRaises(ValueError) as raised:
                residency.score(calculator, MI210)
            self.assertIn(words, str(raised.exception))
        self.assertRaisesRegex(ValueError, "returns takes", residency.score, slots_only, returns="waves")
        self.assertRaises(ZeroDivisionError, residency.score, lambda block, lds: 65536 // lds, MI210)
