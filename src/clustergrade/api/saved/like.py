"""Refitting in the likeness of an earlier model."""

from functools import partial

import numpy as np
from sklearn.cluster import KMeans

from clustergrade.analysis.candidates.fit import Algorithm, Clustering, Setting
from clustergrade.analysis.candidates.kmeans import KMEANS, Centres
from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.analysis.model.matching import successors
from clustergrade.api.saved.model import Model
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.utils.phrases import listing
from clustergrade.utils.typing import Integers


class Likeness:
    """``old`` has the earlier model's segment for each row that is being clustered."""

    def __init__(self, model: Model, old: Integers) -> None:
        self._names, self._old = model.names, old

    def started(self, algorithm: Algorithm) -> Algorithm:
        """A cloud has many equally good slicings, so k-means sets out from the earlier one."""
        if algorithm is not KMEANS:
            return algorithm
        return algorithm._replace(cluster=partial(_continued, self._old))

    def numbered(self, codes: Integers, k: int) -> tuple[list[int], dict[int, str], str]:
        """Each code's number, the names that are kept by code, and a note that says so."""
        kept = successors(self._old, codes)
        fresh = iter(range(max(self._names) + 1, max(self._names) + 1 + k))
        numbers = [kept[code] if code in kept else next(fresh) for code in range(k)]
        same = np.mean(np.array([*numbers, NOISE])[codes] == self._old)
        note = f"Kept the numbers and names of a model that agrees on {same:.0%} of the rows."
        if added := sorted(set(numbers) - set(self._names)):
            note += f" New: segment {listing(added)}."
        if gone := sorted(set(self._names) - set(numbers)):
            note += f" Gone: segment {listing(gone)}."
        return numbers, {code: self._names[number] for code, number in kept.items()}, note


def _continued(old: Integers, sample: WorkingSample, setting: Setting) -> Clustering:
    labels = old[sample.index]
    numbers = np.unique(labels[labels != NOISE])
    if len(numbers) != setting.k:
        return KMEANS.cluster(sample, setting)
    means = np.array([sample.rows[labels == number].mean(axis=0) for number in numbers])
    model = Centres(KMeans(len(means), init=means, n_init=1).fit(sample.rows).cluster_centers_)
    return Clustering(model.predict(sample.rows), {"init": "earlier model"}, model)
