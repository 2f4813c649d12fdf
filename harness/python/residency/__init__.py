"""How many waves and blocks a GPU holds on each compute unit: a model, and measurements to score calculators against.

>>> import residency
>>> residency.predict("mi300x", block=256, vgprs=100).blocks_per_cu
4

Bad input raises ValueError, in the words of the command line.
"""

from ._core import LIMITER_BITS, ArgumentError, Gpu
from ._core import VERSION as __version__
from ._gpus import devices, read_architecture, targets
from ._inspect import inspect
from ._many import predict_many
from ._predict import Prediction, predict
from ._results import load, published_results
from ._score import Score, score

__all__ = [
    "LIMITER_BITS",
    "ArgumentError",
    "Gpu",
    "Prediction",
    "Score",
    "__version__",
    "devices",
    "inspect",
    "load",
    "predict",
    "predict_many",
    "published_results",
    "read_architecture",
    "score",
    "targets",
]
