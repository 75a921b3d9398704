"""Names for the kinds of array that the layers pass to one another."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Doubles: TypeAlias = NDArray[np.float64]
Weights: TypeAlias = Floats | None  # None counts each row once
Mask: TypeAlias = NDArray[np.bool_]
# A NumPy array (perhaps memory-mapped), a CSR array, a Dask array or a PyTorch tensor.
Matrix: TypeAlias = Any
Metric: TypeAlias = str | Callable[..., float]
MetricOptions: TypeAlias = Mapping[str, Any]  # keywords as SciPy or the user's function takes them
