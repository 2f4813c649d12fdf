"""One kernel's occupancy, and budgets."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, SupportsFloat

from . import _core
from ._axes import SETTINGS, with_axes_listed
from ._gpus import gpu_of


class Prediction:
    """An answer, whose attributes are the keys of `residency predict --json`. A key that it lacks is None.

    `print` shows it as the command line does, and `to_dict` gives the JSON itself.
    """

    # These come with the answer.
    launchable: bool
    blocks_per_cu: int
    blocks_per_cu_min: int
    waves_per_cu: int
    waves_per_simd: float
    limiters: list[str]

    # These are worked out when one of them is first read, as is each setting of the axis table.
    target: str
    calculator: str
    unit: str
    block: int
    vgprs: int
    agprs: int
    sgprs: int
    lds: int
    wave_size: int
    allocated: dict[str, int]
    bounds: dict[str, int | None]
    next_step: dict[str, Any] | None
    uncertain: list[str]
    reason: str | None
    device: dict[str, Any] | None
    budget: dict[str, int] | None
    launch_bounds: str | None
    block_sizes: list[dict[str, Any]] | None
    recommended_blocks: list[int] | None
    limits: list[dict[str, Any]] | None
    compiler_waves_per_simd: int | None
    barriers: int | None
    carveout: int | None
    scratch: int | None

    def __init__(self, answer: tuple[_core.Question, bool, int, int, int, float, list[str]]) -> None:
        (
            self._question,
            self.launchable,
            self.blocks_per_cu,
            self.blocks_per_cu_min,
            self.waves_per_cu,
            self.waves_per_simd,
            self.limiters,
        ) = answer

    @cached_property
    def _json(self) -> str:
        return self._question.answer_json()

    @cached_property
    def _text(self) -> str:
        return self._question.answer_text().rstrip("\n")

    @cached_property
    def _keys(self) -> dict[str, Any]:
        return _ABSENT | self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        keys: dict[str, Any] = json.loads(self._json)
        return keys

    if not TYPE_CHECKING:  # A type checker would otherwise accept any attribute.

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or name not in self._keys:
                raise AttributeError(f"a Prediction has no attribute {name!r}", name=name, obj=self)
            return self._keys[name]

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._keys}

    def __getstate__(self) -> dict[str, Any]:
        """A worker process sends the whole answer, since the question stays behind in C++."""
        return self.__dict__ | {"_question": None, "_json": self._json, "_text": self._text}

    def __eq__(self, other: object) -> bool:
        return self._json == other._json if isinstance(other, Prediction) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._json)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        shown = ("target", "block", "blocks_per_cu", "waves_per_simd", "limiters")
        return f"Prediction({', '.join(f'{key}={getattr(self, key)!r}' for key in shown)})"


_ABSENT = dict.fromkeys([*Prediction.__annotations__, *SETTINGS])


def predict(
    target: str | _core.Gpu,
    *,
    calculator: str = "model",
    waves_per_simd: SupportsFloat | None = None,
    blocks_per_cu: SupportsFloat | None = None,
    block_range: tuple[int, int] | None = None,
    limits: bool = False,
    **axes: SupportsFloat | None,
) -> Prediction:
    """What one CU of a target or device holds of a kernel, as `residency predict` says. The kernel is given by keywords:

    {axes}

    >>> answer = predict("mi300x", block=256, vgprs=100)
    >>> answer.blocks_per_cu, answer.limiters, answer.next_step["shed"]
    (4, ['vgprs'], {'vgprs': 4})

    With `waves_per_simd` or `blocks_per_cu`, it gives the budget that reaches that occupancy:

    >>> answer = predict("sm_90", block=256, blocks_per_cu=4)
    >>> answer.budget["vgprs"], answer.launch_bounds
    (64, '__launch_bounds__(256, 4)')

    Without `block`, it recommends sizes, within `block_range` if that is given:

    >>> predict("gfx90a", vgprs=64, block_range=(128, 512)).recommended_blocks
    [128, 256, 512]

    `limits` adds the budget for every occupancy, and `calculator` applies another tool's rule, such as "hip-6".
    A kernel that cannot launch has 0 blocks and a `reason`. One that no compiler could produce raises ValueError.
    """
    return Prediction(_core.ask(gpu_of(target), axes, calculator, waves_per_simd, blocks_per_cu, block_range, bool(limits)))


predict.__doc__ = with_axes_listed(predict.__doc__)
