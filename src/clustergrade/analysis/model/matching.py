"""Two labelings of the same rows: which segment continues which, and who moved where."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from clustergrade.inputs.arrays.labels import NOISE, Labels
from clustergrade.utils.typing import Integers, Mask

NEW = "(new)"


def successors(old: Integers, new: Integers) -> dict[int, int]:
    """For codes in ``new``, the label in ``old`` that each continues, so that most rows stay."""
    both = (old != NOISE) & (new != NOISE)
    shared = pd.crosstab(new[both], old[both])
    pairs = zip(*linear_sum_assignment(shared.to_numpy(), maximize=True), strict=True)
    counts = shared.to_numpy()
    codes, labels = shared.index.to_numpy(), shared.columns.to_numpy()
    return {int(codes[i]): int(labels[j]) for i, j in pairs if counts[i, j]}


def moves(previous: Labels, labels: Integers, kept: Mask) -> pd.DataFrame:
    """Counts of rows: a row for each earlier label, as text, and a column for each segment."""
    names = [*map(_spelled, previous.names), str(NOISE), NEW]
    codes = np.where(previous.codes == NOISE, len(names) - 2, previous.codes)
    table = pd.crosstab(np.where(previous.missing, len(names) - 1, codes)[kept], labels[kept])
    table = table.set_axis([names[code] for code in table.index])
    order = sorted(map(int, table.columns), key=lambda segment: segment == NOISE)
    return table[order].rename_axis(index="previous", columns="segment")


def _spelled(label: object) -> str:
    """A column of numbers with gaps has turned 3 into 3.0."""
    return str(label).removesuffix(".0")
