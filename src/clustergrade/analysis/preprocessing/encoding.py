"""Categories as indicator columns, so that Euclidean distances count each column about equally."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustergrade.distances.encoded_space import Layout
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.utils.typing import Doubles, Integers, Mask


class Encoding(NamedTuple):
    """An entry for each prepared column. An ``indicator`` is ``weight`` where the column
    ``source`` equals ``level``, and 0 elsewhere; the others are that column's numbers.
    """

    source: Integers
    indicator: Mask
    level: Doubles
    weight: Doubles

    def encoded(self, given: NDArray[np.number], scaled: Doubles) -> Doubles:
        """Gaps stay gaps."""
        values, codes = scaled[:, self.source], given[:, self.source[self.indicator]]
        marks = (codes == self.level[self.indicator]) * self.weight[self.indicator]
        values[:, self.indicator] = np.where(np.isnan(codes), np.nan, marks)
        return values


def fit_encoding(
    columns: FeatureSelection, apart: float, flags: bool = True
) -> tuple[Encoding | None, list[str]]:
    """With the prepared columns' names. Rows that differ in one category lie ``apart``.

    Without ``flags``, columns of two values stay numbers.
    """
    entries: list[tuple[int, bool, float, float]] = []
    names, categorical = [], set(columns.categorical)
    for j, name in enumerate(columns.used):
        category = columns.schema.categories.get(name)
        if category and not category.ordered and category.size > 2:
            entries += [(j, True, code, apart / np.sqrt(2)) for code in range(category.size)]
            names += [f"{name}={level}" for level in [*category.levels, "other"][: category.size]]
            continue
        values: list[float] = []
        if flags and name in categorical:
            values = [x for x in np.unique(dense(columns.matrix[:, j])).tolist() if x == x]
        entries.append((j, True, values[1], apart) if len(values) == 2 else (j, False, 0.0, 1.0))
        names.append(name)
    encoding = Encoding(*map(np.array, zip(*entries, strict=True)))
    return encoding._replace(
        level=encoding.level + 0.0
    ) if encoding.indicator.any() else None, names


def layout_of(columns: FeatureSelection, encoding: Encoding | None) -> Layout | None:
    if not columns.categorical:
        return None
    source = np.arange(len(columns.used)) if encoding is None else encoding.source
    nominal = columns.nominal[source] & (encoding is None)
    return Layout(source, np.isin(columns.used, columns.categorical)[source], nominal)
