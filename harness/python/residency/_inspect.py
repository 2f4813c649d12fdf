"""The kernels in compiled code."""

import gc
import json
import warnings
from typing import Any

from . import _core
from ._gpus import constants_of
from ._paths import Path, Paths, encoded_paths


def inspect(
    paths: Paths,
    *,
    target: str | None = None,
    kernel: str | None = None,
    block: int | None = None,
    lds: int | None = None,
    architecture: Path | _core.Gpu | None = None,
    skip_problems: bool = False,
) -> list[dict[str, Any]]:
    """The kernels in code objects, cubins, assembly, programs, libraries or folders, with the lowest occupancy first.

    Each is a dict with the keys of `residency inspect --json`. `target` keeps the code that runs on a target or device,
    and `kernel` the names that a regular expression matches. `block` and `lds` give the launch's threads and dynamic LDS.
    Without them, a kernel's `assumed` names whichever its files do not state.

    A file that cannot be read raises ValueError. With `skip_problems` it is a warning, and the rest are returned.

    >>> lowest = inspect("kernels.cubin", block=256)[0]
    >>> lowest["target"], lowest["blocks_per_cu"], lowest["limiters"]
    ('sm_90', 4, ['barriers'])
    """
    for keyword, value in (("target", target), ("kernel", kernel)):
        if not isinstance(value, str | None):
            raise _core.ArgumentError(f"{keyword} takes a str, not {type(value).__name__}")
    found = _parsed(_core.inspection_json(encoded_paths(paths), target or "", kernel or "", block, lds, constants_of(architecture)))
    if found["problems"] and not skip_problems:
        raise ValueError("\n".join(found["problems"]))
    for problem in found["problems"]:
        warnings.warn(problem, stacklevel=2)
    kernels: list[dict[str, Any]] = found["kernels"]
    return kernels


def _parsed(text: str) -> Any:
    """A large library makes half a million containers, and searching those for cycles as they appear triples the time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return json.loads(text)
    finally:
        if was_collecting:
            gc.enable()
