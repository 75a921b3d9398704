"""What ``find`` does to the chosen columns, told in words and repeatable on new rows.

Reordering the rows or the columns reorders the prepared values, and changes no bit of them.
"""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustergrade.analysis.geometry.row_order import draw
from clustergrade.analysis.preprocessing import gaps
from clustergrade.analysis.preprocessing.encoding import Encoding, fit_encoding, layout_of
from clustergrade.analysis.preprocessing.scaler import Counts, Scaling, fit_scaling, range_scaling
from clustergrade.analysis.preprocessing.shared_unit import shared_unit
from clustergrade.distances.encoded_space import EncodedSpace, Layout
from clustergrade.distances.row_blocks import take_rows
from clustergrade.distances.space import MetricSpace
from clustergrade.inputs.arrays.blocks import blocks, dense, sorted_columns
from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.arrays.unit_rows import unit_rows
from clustergrade.inputs.features.select import FOR_WORDS, FeatureSelection
from clustergrade.utils.phrases import count
from clustergrade.utils.typing import Doubles, Integers, Matrix, Metric, MetricOptions

# Other metrics bring a scale of their own, or mean the columns in their own units.
PREPARED_FOR = (
    "euclidean",
    "l2",
    "sqeuclidean",
    "cityblock",
    "manhattan",
    "l1",
    "chebyshev",
    "minkowski",
    "cosine",
)
# A note is about a line long; the treatments have every column.
_NAMED_IN_NOTES = 6
# Rows that differ in a category lie this far apart: an even flag then has the variance 1.
_APART = 2.0
# Up to this width, prototypes cost so little that they are fitted for the gaps of later rows too.
_NARROW = 64


class Transform(NamedTuple):
    """All that was fitted, as plain data. With the defaults it does nothing."""

    dtype: Literal["float32", "float64"]  # of a copy, where one is needed
    scaling: Scaling | None = None
    medians: Doubles | None = None  # for gaps, where there is no scaling to fill them
    unit_length: bool = False
    encoding: Encoding | None = None
    prototypes: Doubles | None = None  # prepared rows, from the nearest of which gaps are filled

    @property
    def fills_gaps(self) -> bool:
        return self.scaling is not None or self.medians is not None

    def apply(self, matrix: Matrix) -> Matrix:
        """Rows treated as the fitted ones were. An array that needs nothing is not copied."""
        if is_sparse(matrix) and not self.fills_gaps:
            return unit_rows(matrix) if self.unit_length else matrix
        rescales = self.scaling is not None or self.encoding is not None or self.unit_length
        if not rescales and (self.medians is None or _is_complete_array(matrix)):
            return matrix
        advice = "With raw=True (--raw) and the Euclidean metric, nothing is copied."
        shape = matrix.shape[0], len(self.encoding.source) if self.encoding else matrix.shape[1]
        check_memory(
            shape[0] * shape[1] * np.dtype(self.dtype).itemsize, "The prepared copy", advice
        )
        values = np.empty(shape, self.dtype)
        for rows, given in blocks(matrix):
            block = self.with_gaps(given)
            if self.prototypes is not None:
                block = gaps.filled(block, self.prototypes)
            values[rows] = unit_rows(block) if self.unit_length else block
        return values

    def with_gaps(self, given: NDArray[np.number]) -> Doubles:
        """Scaled and encoded. Gaps are left to the prototypes, or without any get the median."""
        if self.prototypes is None and self.medians is not None:
            given = np.where(np.isnan(given), self.medians, given)
        block = self.scaling.standardised(given) if self.scaling else given.astype(np.float64)
        if self.encoding:
            block = self.encoding.encoded(given, block)
        return block


@dataclass(frozen=True)
class Preparation:
    values: Matrix
    names: list[str]  # the columns of ``values``
    transform: Transform
    treatments: dict[str, str]
    notes: list[str]
    shared_unit: str | None = None  # why the columns kept their relative scale
    metric: Metric = "euclidean"  # under which ``values`` are meant to be measured
    layout: Layout | None = None

    def space(self, options: MetricOptions | None = None) -> MetricSpace:
        options = {**(options or {})}
        if self.layout is None:
            return MetricSpace(self.values, self.metric, **options)
        if self.metric == "gower":
            options.setdefault("categorical", self.layout.nominal)
        space = EncodedSpace(self.values, self.metric, **options)
        space.layout = self.layout
        return space


def is_prepared(metric: Metric) -> bool:
    return metric in (*PREPARED_FOR, "gower")


def as_given(columns: FeatureSelection, metric: Metric = "euclidean") -> Preparation:
    """Numbers stay as they are. Rows that differ in a word lie 1 apart, as they do in a flag."""
    encoding, names = None, columns.used
    if columns.schema.categories and metric not in FOR_WORDS:
        encoding, names = fit_encoding(columns, 1.0, flags=False)
    transform, layout = Transform("float64", encoding=encoding), layout_of(columns, encoding)
    return Preparation(
        transform.apply(columns.matrix), names, transform, {}, [], None, metric, layout
    )


def prepare(
    columns: FeatureSelection,
    *,
    raw: bool = False,
    metric: Metric = "euclidean",
    fill_later: bool = True,
) -> Preparation:
    """Without ``fill_later``, the transform is not for new rows, and need not fill their gaps.

    >>> from clustergrade.inputs.features.select import choose_columns
    >>> from clustergrade.inputs.tables.table import load_table
    >>> table = load_table({"km": [1.0, 2.0, None, 5.0], "kg": [4.0, 4.0, 6.0, 6.0]})
    >>> prepare(choose_columns(table, fill=True)).treatments
    {'km': '1 gap filled, standardised', 'kg': 'standardised'}
    """
    if not is_prepared(metric):
        note = "Columns are used as given, since the metric brings its own scale."
        return replace(as_given(columns, metric), notes=[note])
    matrix, names, reason = columns.matrix, columns.used, None
    narrow = str(matrix.dtype).endswith(("float16", "float32", "int8"))
    transform = Transform("float32" if narrow else "float64")
    counts = Counts(*np.zeros((3, len(names)), np.int64))
    stepped, encoding, axes = np.isin(names, columns.categorical), None, names
    if metric == "cosine":
        treatment, note = "as given, in rows of unit length", "Rows were scaled to unit length."
        transform = transform._replace(unit_length=True)
        encoding, axes = fit_encoding(columns, 1.0, flags=False)
        if not is_sparse(matrix) and _has_gaps(matrix):
            transform, counts = _filling(matrix, transform, counts)
    elif metric == "gower":
        treatment = "over its range"
        note = (
            "Candidates were fitted to the columns over their ranges and ranked there by Euclidean "
            "distances. The winner's scores are by Gower's."
        )
        scaling, counts = range_scaling(matrix)
        transform, metric = transform._replace(scaling=scaling), "euclidean"
        encoding, axes = fit_encoding(columns, 1.0)
    elif raw or is_sparse(matrix):
        treatment, note = "as given", f"{'Columns' if raw else 'Sparse columns'} are used as given."
        encoding, axes = fit_encoding(columns, 1.0, flags=False)
    elif not stepped.any() and (reason := shared_unit(matrix)):
        treatment = "as given, in a shared unit"
        note = f"Kept the columns' relative scale, since they seem to share a unit: {reason}."
        transform, counts = _filling(matrix, transform, counts)
    else:
        treatment, note = "standardised", "Standardised every column."
        scaling, counts = fit_scaling(matrix, stepped)
        transform = transform._replace(scaling=scaling)
        if (fitted := fit_encoding(columns, _APART))[0]:
            encoding, axes = fitted
            note = (
                "Numbers are standardised, and each category counts about as much as one of them."
            )
    transform, layout = transform._replace(encoding=encoding), layout_of(columns, encoding)
    later = fill_later and (transform.scaling is not None or len(names) <= _NARROW)
    if counts.filled.any() or (later and transform.fills_gaps):
        transform = transform._replace(prototypes=_prototypes(matrix, transform, layout))
    coded = set(encoding.source[encoding.indicator].tolist()) if encoding else set()
    treatments = {
        name: ", ".join([*_steps(counts, j), "as a category" if j in coded else treatment])
        for j, name in enumerate(names)
    }
    notes = [*_notes(names, counts), note]
    values = transform.apply(matrix)
    return Preparation(values, axes, transform, treatments, notes, reason, metric, layout)


def _prototypes(matrix: Matrix, transform: Transform, layout: Layout | None) -> Doubles:
    unfilled = transform._replace(medians=None)
    drawn = draw(matrix, gaps.sample_size(matrix.shape[1]), seed=0)
    rows = unfilled.with_gaps(dense(take_rows(matrix, drawn)))
    prototypes = gaps.fit_prototypes(rows)
    if layout is None:
        return prototypes
    return gaps.on_levels(prototypes, rows, layout.categorical, transform.encoding)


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
        f"{count(counts.filled[j], 'gap')} filled": counts.filled[j],
        "logged": counts.logged[j],
        f"{count(counts.capped[j], 'outlier')} capped": counts.capped[j],
    }
    return [step for step, done in steps.items() if done]


def _notes(names: list[str], counts: Counts) -> list[str]:
    steps: dict[str, Integers] = {
        f"Filled {count(int(counts.filled.sum()), 'gap')} from like rows in": counts.filled,
        "Logged": counts.logged,
        f"Capped {count(int(counts.capped.sum()), 'far outlier')} in": counts.capped,
    }
    notes = []
    for step, done in steps.items():
        if treated := [names[j] for j in np.flatnonzero(done)]:
            many = len(treated) > _NAMED_IN_NOTES
            notes.append(f"{step} {f'{len(treated):,} columns' if many else ', '.join(treated)}.")
    return notes
