"""Result files, and the published ones that ship in the package."""

import pathlib
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._paths import Paths, encoded_paths

_TYPES: dict[str, npt.DTypeLike] = {"count": np.int64, "optional_count": np.float64, "flag": np.bool_, "word": np.intp}


def published_results() -> pathlib.Path:
    """The folder of results from real GPUs, as VENDOR/TARGET/DEVICE/*.json. Its README.md says whose each one is.

    >>> (published_results() / "amd" / "gfx942").is_dir()
    True
    """
    return pathlib.Path(__file__).parent / "results"


def result_paths(paths: Paths | None) -> list[bytes]:
    return encoded_paths(published_results() if paths is None else paths)


def load(paths: Paths | None = None) -> dict[str, npt.NDArray[Any]]:
    """The points of some result files or folders as columns, for `pandas.DataFrame`. The default is the published results.

    The columns are `file` and those of the results' CSV. Where a count can be absent, the column holds floats and NaN.

    >>> points = load(published_results() / "amd" / "gfx908")
    >>> int(points["waves"][(points["block"] == 256) & (points["streams"] == 1)][0])
    4096
    """
    columns = {}
    for name, kind, cells, words in _core.load_columns(result_paths(paths)):
        values = np.frombuffer(cells, np.float64).astype(_TYPES[kind])
        columns[name] = np.array(words, dtype=object)[values] if kind == "word" else values
    return columns
