"""The axis table, which gives every function its keywords and columns."""

from typing import NamedTuple

from . import _core


class Axis(NamedTuple):
    key: str
    nvidia_key: str
    help: str
    is_setting: bool
    is_switch: bool


AXES = [Axis(*row) for row in _core.AXES]
SETTINGS = [axis.key for axis in AXES if axis.is_setting]
SWITCHES = [axis.key for axis in AXES if axis.is_switch]


def with_axes_listed(docstring: str | None) -> str | None:
    """Fills in a docstring's {axes}. Under python -OO there is none."""
    lines = [f"{' or '.join(dict.fromkeys([axis.key, axis.nvidia_key]))}: {axis.help}" for axis in AXES]
    return docstring and docstring.replace("{axes}", "\n    ".join(f"- {line}" for line in lines))
