"""What ``find`` does to the chosen columns, told in words and repeatable on new rows.

Reordering the rows or the columns reorders the prepared values, and changes no bit of them.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from clustergrade.analysis.preprocessing.scaler import Counts, Scaling, fit_scaling
from clustergrade.analysis.preprocessing.shared_unit import shared_unit
from clustergrade.inputs.arrays.blocks import blocks, sorted_columns
from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.utils.phrases import count
from clustergrade.utils.typing import Doubles, Floats, Integers, Matrix

# Squares up to 1, rounded to this many steps, add up exactly and so in any order.
_SQUARE_STEPS = 2.0**36
# A note is about a line long; the treatments have every column.
_NAMED_IN_NOTES = 6


class Transform(NamedTuple):
    """All that was fitted, as plain data. With the defaults it does nothing."""

    dtype: Literal["float32", "float64"]  # of a copy, where one is needed
    scaling: Scaling | None = None
    medians: Doubles | None = None  # for gaps, where there is no scaling to fill them
    unit_length: bool = False

    @property
    def fills_gaps(self) -> bool:
        return self.scaling is not None or self.medians is not None

    def apply(self, matrix: Matrix) -> Matrix:
        """Rows treated as the fitted ones were. An array that needs nothing is not copied."""
        if is_sparse(matrix) and not self.fills_gaps:
            return unit_rows(matrix) if self.unit_length else matrix
        rescales = self.scaling is not None or self.unit_length
        if not rescales and (self.medians is None or _is_complete_array(matrix)):
            return matrix
        advice = "With raw=True (--raw) and the Euclidean metric, nothing is copied."
        size = matrix.shape[0] * matrix.shape[1] * np.dtype(self.dtype).itemsize
        check_memory(size, "The prepared copy", advice)
        values = np.empty(tuple(matrix.shape), self.dtype)
        for rows, block in blocks(matrix):
            if self.scaling is not None:
                block = self.scaling.standardised(block)
            elif self.medians is not None:
                block = np.where(np.isnan(block), self.medians, block)
            values[rows] = unit_rows(block) if self.unit_length else block
        return values


@dataclass(frozen=True)
class Preparation:
    values: Matrix
    names: list[str]  # the columns of ``values``
    transform: Transform
    treatments: dict[str, str]
    notes: list[str]
    shared_unit: str | None = None  # why the columns kept their relative scale


def prepare(
    columns: FeatureSelection, *, raw: bool = False, metric: str = "euclidean"
) -> Preparation:
    """
    >>> from clustergrade.inputs.features.select import choose_columns
    >>> from clustergrade.inputs.tables.table import load_table
    >>> table = load_table({"km": [1.0, 2.0, None, 5.0], "kg": [4.0, 4.0, 6.0, 6.0]})
    >>> prepare(choose_columns(table, fill=True)).treatments
    {'km': '1 gap filled with the median, standardised', 'kg': 'standardised'}
    """
    matrix, names, reason = columns.matrix, columns.used, None
    narrow = str(matrix.dtype).endswith(("float16", "float32", "int8"))
    transform = Transform("float32" if narrow else "float64")
    counts = Counts(*np.zeros((3, len(names)), np.int64))
    if metric == "cosine":
        treatment, note = "as given, in rows of unit length", "Rows were scaled to unit length."
        transform = transform._replace(unit_length=True)
        if not is_sparse(matrix) and _has_gaps(matrix):
            transform, counts = _filling(matrix, transform, counts)
    elif raw or columns.precomputed or is_sparse(matrix):
        treatment, note = "as given", f"{'Columns' if raw else 'Sparse columns'} are used as given."
    elif reason := shared_unit(matrix):
        treatment = "as given, in a shared unit"
        note = f"Kept the columns' relative scale, since they seem to share a unit: {reason}."
        transform, counts = _filling(matrix, transform, counts)
    else:
        treatment, note = "standardised", "Standardised every column."
        scaling, counts = fit_scaling(matrix)
        transform = transform._replace(scaling=scaling)
    treatments = {name: ", ".join([*_steps(counts, j), treatment]) for j, name in enumerate(names)}
    notes = [*_notes(names, counts), note]
    return Preparation(transform.apply(matrix), names, transform, treatments, notes, reason)


def unit_rows(rows: Matrix) -> Matrix:
    """A dense or CSR array with its rows scaled to length 1. Rows of zeros stay."""
    # By the largest entry first, so that the squares neither overflow nor vanish.
    if is_sparse(rows):
        from sklearn.preprocessing import normalize

        scaled = normalize(rows, "max")
        squares = scaled.astype(np.float64)
        squares.data = _rounded_squares(scaled.data)
        lengths = np.sqrt(np.ravel(squares.sum(axis=1)))
        scaled.data /= np.repeat(np.maximum(lengths, 1), np.diff(scaled.indptr))
        return scaled
    scaled = rows.astype(np.result_type(rows, np.float64))
    largest = np.abs(scaled).max(axis=1, keepdims=True)
    scaled /= np.where(largest > 0, largest, 1)
    scaled /= np.maximum(np.sqrt(_rounded_squares(scaled).sum(axis=1, keepdims=True)), 1)
    return scaled


def _rounded_squares(values: Floats) -> Floats:
    return np.asarray(np.rint(np.square(values, dtype=np.float64) * _SQUARE_STEPS) / _SQUARE_STEPS)


def _has_gaps(matrix: Matrix) -> bool:
    return any(np.isnan(block).any() for _, block in blocks(matrix))


def _is_complete_array(matrix: Matrix) -> bool:
    return isinstance(matrix, np.ndarray) and not _has_gaps(matrix)


def _filling(matrix: Matrix, transform: Transform, counts: Counts) -> tuple[Transform, Counts]:
    medians, filled = np.zeros(matrix.shape[1]), np.zeros(matrix.shape[1], np.int64)
    for j, column in enumerate(sorted_columns(matrix)):
        filled[j] = np.count_nonzero(np.isnan(column))
        if present := len(column) - filled[j]:  # gaps sort last
            medians[j] += float(column[(present - 1) // 2]) / 2 + float(column[present // 2]) / 2
    return transform._replace(medians=medians), counts._replace(filled=filled)


def _steps(counts: Counts, j: int) -> list[str]:
    steps = {
        f"{count(counts.filled[j], 'gap')} filled with the median": counts.filled[j],
        "logged": counts.logged[j],
        f"{count(counts.capped[j], 'outlier')} capped": counts.capped[j],
    }
    return [step for step, done in steps.items() if done]


def _notes(names: list[str], counts: Counts) -> list[str]:
    steps: dict[str, Integers] = {
        f"Filled {count(int(counts.filled.sum()), 'gap')} with the median in": counts.filled,
        "Logged": counts.logged,
        f"Capped {count(int(counts.capped.sum()), 'far outlier')} in": counts.capped,
    }
    notes = []
    for step, done in steps.items():
        if treated := [names[j] for j in np.flatnonzero(done)]:
            many = len(treated) > _NAMED_IN_NOTES
            notes.append(f"{step} {f'{len(treated):,} columns' if many else ', '.join(treated)}.")
    return notes
