"""Scores a calculator against what hardware did."""

import json
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Literal

from . import _core
from ._calling import Caller
from ._gpus import constants_of
from ._paths import Path, Paths
from ._results import result_paths


@dataclass(frozen=True, repr=False)
class Score:
    """How a calculator did, with the counts of `residency validate --json`. It is true if it `passed`.

    Its repr is the scoreboard and the misses in groups, so `assert score, score` shows them in a failed test.
    """

    calculator: str
    answered: int
    exact: int
    close: int
    placement: int
    unfilled: int
    lower_bound: int
    wrong: int
    unanswered: int
    passed: bool
    """It answered some point, and is wrong on none, as with `--strict`."""
    evidence: bool
    """False if any of the results is simulated."""
    misses: list[dict[str, Any]]
    """Each point whose verdict is wrong, placement or unfilled."""
    groups: list[dict[str, Any]]
    """The misses that are alike, with their symptom and any known cause."""
    text: str

    @property
    def as_good_as_model(self) -> bool:
        """It answered some point, and is wrong only where the model is too.

        This suits the whole published set, where a few counter runs under-filled or overshot the GPU.
        """
        return self.answered > 0 and all(miss["model_is_wrong"] for miss in self.misses if miss["verdict"] == "wrong")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.text


def score(
    calculator: Callable[..., Any] | str,
    paths: Paths | None = None,
    *,
    returns: Literal["blocks_per_cu", "waves_per_cu"] = "blocks_per_cu",
    architecture: Path | _core.Gpu | None = None,
) -> Score:
    """Scores a function against result files or folders, by default the published results from real GPUs.

    It is called once for each kernel, with those of `target`, `device` and the keywords of `predict` that it names.
    It returns the blocks per CU, or the waves if `returns` says so, or None where it has no answer.

    >>> def slots_only(target, block):
    ...     return min(32, 64 // -(-block // 32)) if target == "sm_90" else None
    >>> result = score(slots_only)
    >>> result.passed, result.exact > 0, result.misses[0]["target"]
    (False, True, 'sm_90')

    A name, such as "model", "runtime" or "llvm-22", scores that calculator.
    """
    if returns not in ("blocks_per_cu", "waves_per_cu"):
        raise ValueError(f"returns takes 'blocks_per_cu' or 'waves_per_cu', not {returns!r}")
    if not (callable(calculator) or isinstance(calculator, str)):
        raise _core.ArgumentError(f"calculator takes a function or a name, not {type(calculator).__name__}")
    exam = _core.Exam(result_paths(paths), constants_of(architecture))
    if isinstance(calculator, str):
        return _score_from(*exam.mark_built_in(calculator))
    caller = Caller(calculator, returns)
    answers = [caller.answer(item) for item in exam.items()]
    return _score_from(*exam.mark(caller.name, answers, returns == "waves_per_cu"))


def _score_from(validation_json: str, details: list[dict[str, Any]], text: str, passed: bool) -> Score:
    validation = json.loads(validation_json)
    misses = [miss | detail for miss, detail in zip(validation["disagreements"], details, strict=True)]
    values = validation | validation["scores"][0] | {"misses": misses, "passed": passed, "text": text.rstrip("\n")}
    return Score(**{field.name: values[field.name] for field in fields(Score)})
