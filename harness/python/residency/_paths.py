"""Paths, as the C++ takes them."""

import os
from collections.abc import Iterable

from ._core import ArgumentError

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Paths = Path | Iterable[Path]

_PATH_TYPES = (str, bytes, os.PathLike)


def encoded_path(path: Path) -> bytes:
    if not isinstance(path, _PATH_TYPES):
        raise ArgumentError(f"expected a path, not {type(path).__name__}")
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{path!r} is not a path")
    return encoded


def encoded_paths(paths: Paths) -> list[bytes]:
    if isinstance(paths, _PATH_TYPES) or not isinstance(paths, Iterable):
        return [encoded_path(paths)]
    encoded = [encoded_path(path) for path in paths]
    if not encoded:
        raise ValueError("the list of paths is empty")
    return encoded
