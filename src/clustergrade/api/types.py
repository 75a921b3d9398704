"""The types of the public functions' arguments."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

Names: TypeAlias = str | int | Iterable[str | int] | None
Weight: TypeAlias = "str | int | ArrayLike | None"
Text: TypeAlias = str | Iterable[str | None] | None
Seed: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"


class Estimator(Protocol):
    """A clusterer in scikit-learn's style."""

    def fit_predict(self, X: Any, /) -> ArrayLike: ...


class Reading(TypedDict, total=False):
    """How to read a file or an AnnData, where what is detected needs overruling."""

    sheet: str | int | None
    encoding: str | None
    decimal: str | None
    header: bool | None
    rep: str | None
