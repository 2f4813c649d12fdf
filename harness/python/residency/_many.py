"""Many kernels at once."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _core
from ._arrays import broadcast
from ._axes import with_axes_listed
from ._gpus import gpu_of


def predict_many(target: str | _core.Gpu, *, calculator: str = "model", **axes: npt.ArrayLike | None) -> dict[str, npt.NDArray[Any]]:
    """What one CU holds of each of many kernels. Each keyword is a number, a list, an array or a pandas column:

    {axes}

    They broadcast as in NumPy. The result has an array of that shape for each of `launchable`, `blocks_per_cu`,
    `blocks_per_cu_min`, `waves_per_cu`, `waves_per_simd` and `limiter_bits`.

    >>> answers = predict_many("mi300x", block=256, vgprs=[32, 100, 200])
    >>> answers["blocks_per_cu"].tolist()
    [8, 4, 2]
    >>> from residency import LIMITER_BITS
    >>> (answers["limiter_bits"] & LIMITER_BITS["vgprs"] != 0).tolist()
    [False, True, True]

    A kernel that cannot launch has 0 blocks. An impossible one, a fraction or a NaN raises ValueError, with its index.
    In a setting such as `carveout`, NaN and None leave it unset, as in the columns of `load`.
    """
    arguments, shape = broadcast(axes)
    return _core.answer_many(gpu_of(target), calculator, arguments, shape, np.ndarray)


predict_many.__doc__ = with_axes_listed(predict_many.__doc__)
