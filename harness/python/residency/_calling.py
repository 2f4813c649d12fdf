"""Calls someone's calculator with the inputs that it names."""

import difflib
import inspect
import numbers
from collections.abc import Callable, Sequence
from typing import Any

from ._axes import AXES, SETTINGS
from ._core import MOST_PER_CU, ArgumentError

Item = Sequence[str | int | None]

# Where each input is in an item of an Exam. An answer for one CU is the same on any number of streams.
_ITEM_KEYS = ["device", "target", *(axis.key for axis in AXES)]
_PLACES = {key: place for place, key in enumerate(_ITEM_KEYS) if key != "streams"}
_USUAL_INPUTS = [key for key in _PLACES if key != "device"]
_PLACES |= {axis.nvidia_key: _PLACES[axis.key] for axis in AXES if axis.key in _PLACES}

_FILLER_WORDS = {"n", "num", "count", "size", "bytes", "used", "mem", "memory", "name"}
_OTHER_NAMES = {"regs": "registers", "smem": "shared", "shmem": "shared", "threads": "block", "arch": "target"}
_HOW_INPUTS_GO = f"Inputs are passed by name, and are {', '.join(_PLACES)}"


class Caller:
    def __init__(self, function: Callable[..., Any], returns: str) -> None:
        self.name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
        self._function = function
        self._returns = returns
        self._inputs = [(name, _PLACES[name]) for name in self._inputs_of(function)]
        given = {place for _, place in self._inputs}
        self._unseen_settings = [_PLACES[key] for key in SETTINGS if _PLACES[key] not in given]

    def answer(self, item: Item) -> float | None:
        """As with a predictions file that has no column for a setting, points that have it go unanswered."""
        for place in self._unseen_settings:
            if item[place] is not None:
                return None
        inputs = {name: item[place] for name, place in self._inputs}
        try:
            answer = self._function(**inputs)
        except Exception as error:
            if hasattr(error, "add_note"):  # From Python 3.11.
                error.add_note(f"while scoring {self._call_text(inputs)}")
            raise
        if answer is None:
            return None
        count = getattr(answer, self._returns, answer)
        if getattr(count, "shape", None) == ():
            count = count[()]  # NumPy's functions can return an array with no dimensions.
        is_number = type(count) is int or (isinstance(count, numbers.Real) and not isinstance(count, bool))
        if not (is_number and 0 <= count <= MOST_PER_CU):
            raise ValueError(f"{self._call_text(inputs)} returned {answer!r:.60}, which is not a count. Return None for no answer")
        return float(count)

    def _call_text(self, inputs: dict[str, Any]) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in inputs.items())})"

    def _inputs_of(self, function: Callable[..., Any]) -> list[str]:
        parameters = list(inspect.signature(function).parameters.values())
        named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        inputs = [each.name for each in named if each.name in _PLACES and each.kind != each.POSITIONAL_ONLY]
        taken = {_PLACES[name] for name in inputs}
        for parameter in named:
            if parameter.name not in inputs:
                self._require_no_need_for(parameter, [name for name, place in _PLACES.items() if place not in taken])
        if any(each.kind == each.VAR_KEYWORD for each in parameters):
            inputs += [name for name in _USUAL_INPUTS if _PLACES[name] not in taken]
        if "block" not in inputs:
            raise ArgumentError(f"{self.name} has no parameter 'block'. {_HOW_INPUTS_GO}")
        return inputs

    def _require_no_need_for(self, parameter: inspect.Parameter, untaken: list[str]) -> None:
        """A default must not hide a misspelling: `lds_bytes=0` would be scored as if no kernel had any."""
        stem = "_".join(word for word in parameter.name.lower().split("_") if word not in _FILLER_WORDS)
        meant = difflib.get_close_matches(_OTHER_NAMES.get(stem, stem), untaken, n=1, cutoff=0.8)
        if meant or parameter.default is parameter.empty:
            hint = f" Did you mean {meant[0]!r}?" if meant and meant[0] != parameter.name else ""
            raise ArgumentError(f"there is no input to give {self.name} for {parameter.name!r}.{hint} {_HOW_INPUTS_GO}")
