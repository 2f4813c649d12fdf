"""Which GPU a question is about."""

import functools

from . import _core
from ._core import ArgumentError, Gpu
from ._paths import Path, encoded_path

_gpu_named = functools.lru_cache(maxsize=256)(_core.gpu_named)


def gpu_of(target: str | Gpu) -> Gpu:
    if isinstance(target, str):
        return _gpu_named(target)
    if isinstance(target, Gpu):
        return target
    raise ArgumentError(f"target takes one name, such as 'gfx942' or 'h100', not {type(target).__name__}")


def constants_of(architecture: Path | Gpu | None) -> Gpu | None:
    return architecture if architecture is None or isinstance(architecture, Gpu) else read_architecture(architecture)


def read_architecture(path: Path) -> Gpu:
    """Reads a file from `residency characterise`. The result stands wherever a target's name does.

    >>> import residency
    >>> measured = next(residency.published_results().glob("nvidia/sm_90/*/*.architecture.json"))
    >>> residency.predict(residency.read_architecture(measured), block=256, vgprs=96).blocks_per_cu
    2
    """
    return _core.read_gpu(encoded_path(path))


def targets() -> list[str]:
    """The targets that the model knows.

    >>> "gfx942" in targets()
    True
    """
    return _core.target_names()


def devices() -> list[str]:
    """The devices that the model knows. Their names also work as tools print them: "AMD Instinct MI300X".

    >>> "mi300x" in devices()
    True
    """
    return _core.device_names()
