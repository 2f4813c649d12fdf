"""Turns whatever NumPy can read into the three kinds of array that the C++ reads. That checks the values."""

import numbers
from typing import Any

import numpy as np
import numpy.typing as npt

from ._axes import SWITCHES
from ._core import ArgumentError

_READABLE = frozenset(np.dtype(kind) for kind in (np.int32, np.int64, np.float64))


def broadcast(axes: dict[str, Any]) -> tuple[dict[str, object], tuple[int, ...]]:
    """Each argument as a scalar or a memoryview, and the shape of the answers."""
    arguments = dict(axes)
    shapes = {}
    labelled = {}
    for keyword, value in axes.items():
        if value is None or type(value) is int:
            continue
        if type(value) is not np.ndarray or value.dtype not in _READABLE:
            if hasattr(value, "iloc"):
                labelled[keyword] = value.index
            value = _readable(keyword, value)
        if value.ndim == 0:
            arguments[keyword] = value.item()
        else:
            arguments[keyword] = memoryview(value)
            shapes[keyword] = value.shape
    if labelled:
        _require_same_rows(labelled)
    return arguments, _common_shape(shapes)


def _common_shape(shapes: dict[str, tuple[int, ...]]) -> tuple[int, ...]:
    distinct = set(shapes.values())
    if len(distinct) == 1:
        return distinct.pop()
    try:
        return np.broadcast_shapes(*distinct)
    except ValueError:
        listed = ", ".join(f"{keyword} is {shape}" for keyword, shape in shapes.items())
        raise ValueError(f"the shapes do not match: {listed}") from None


def _require_same_rows(indexes: dict[str, Any]) -> None:
    """pandas pairs columns by their labels, and NumPy by position. They must come to the same."""
    (first_keyword, first), *others = indexes.items()
    for keyword, index in others:
        if len(index) == len(first) and not index.equals(first):
            raise ValueError(f"{first_keyword} and {keyword} have different indexes. Align them, or pass .to_numpy()")


def _readable(keyword: str, value: Any) -> npt.NDArray[Any]:
    if isinstance(value, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(value), np.nan, _readable(keyword, value.data))
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{keyword} is not an array: {error}") from None
    kind = array.dtype.kind
    if array.dtype in _READABLE:
        return array
    if kind == "O":
        return np.array([_as_float(keyword, item) for item in array.flat]).reshape(array.shape)
    if kind not in "iuf" and not (kind == "b" and keyword in SWITCHES):
        raise ArgumentError(f"{keyword} takes whole numbers, not {array.dtype.name} values such as {array.ravel()[:1].tolist()}")
    return array.astype(np.int32 if np.can_cast(array.dtype, np.int32) else np.float64)


def _as_float(keyword: str, item: object) -> float:
    """None and pandas.NA are empty cells."""
    if item is None or type(item).__name__ == "NAType":
        return np.nan
    if isinstance(item, bool | np.bool_):
        if keyword in SWITCHES:
            return float(item)
    elif isinstance(item, numbers.Real):
        try:
            return float(item)
        except OverflowError:
            return np.inf
    raise ArgumentError(f"{keyword} takes whole numbers, not {item!r:.60}")
