"""From the winner of a search to a stored model."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from clustergrade import __version__
from clustergrade.analysis.candidates.extend import Assigner
from clustergrade.analysis.candidates.gmm import Mixture
from clustergrade.analysis.candidates.kmeans import Centres
from clustergrade.analysis.geometry.embedding import fit_projection
from clustergrade.analysis.geometry.prototypes import LEAST_ROWS, Prototypes, condense
from clustergrade.analysis.model import steps
from clustergrade.analysis.model.format import FORMAT, VERSION, Prototype, Segment, Stored
from clustergrade.analysis.model.landmarks import fit_landmarks, to_landmarks
from clustergrade.analysis.model.placer import Placer
from clustergrade.analysis.model.spreads import described
from clustergrade.analysis.preprocessing.pipeline import Transform
from clustergrade.analysis.selection.options import metric_name
from clustergrade.distances.row_blocks import take_rows
from clustergrade.inputs.arrays.blocks import dense, some_rows
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.features.new_rows import Schema
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.utils.typing import Integers, Matrix, Metric, MetricOptions

# Prototypes are learnt from at most this many rows, in a second or two.
_LEARNT_ROWS = 20_000
# A segment reaches this many times as far as its farthest row. A small one has not yet shown its
# tail, so that distance is at least this quantile of all rows' distances.
_REACH, _USUAL = 1.5, 0.99


class Fitted(NamedTuple):
    """``matrix`` has rows in the table's units, ``codes`` their segments, and ``segments`` each
    code's number and name, in the order of the codes.
    """

    matrix: Matrix
    codes: Integers
    segments: Mapping[int, str]
    schema: Schema
    transform: Transform
    assigner: Assigner | None
    algorithm: str
    metric: Metric
    options: MetricOptions
    degrees: bool  # whether the matrix has latitudes and longitudes in those
    rep: str | None


def build(fitted: Fitted) -> Stored:
    (
        matrix,
        codes,
        segments,
        schema,
        transform,
        assigner,
        algorithm,
        metric,
        options,
        degrees,
        rep,
    ) = fitted
    numbers = np.array([*segments, NOISE])
    rows = _learnt_rows(codes)
    block = take_rows(matrix, rows)
    prepared = transform.apply(block if is_sparse(block) else dense(block))
    with single_threaded_libraries():
        landmarks = None
        # A function cannot be saved, so its segments are traced in the prepared columns.
        if assigner is None and isinstance(metric, str):
            landmarks = fit_landmarks(prepared, codes[rows], metric, options, degrees)
            prepared = to_landmarks(prepared, landmarks, metric)[0]
        order = np.arange(prepared.shape[1])
        projection = assigner.projection if assigner else fit_projection(prepared, order, False, 0)
        frame = steps.stored_frame(projection)
        prototypes = _own(assigner, codes) or condense(
            steps.projection_of(frame).apply(prepared), codes[rows]
        )
    columns = described(steps.stored_columns(schema), matrix)
    if metric == "haversine":  # longitudes wrap around
        columns = [replace(column, limits=None) for column in columns]
    draft = Stored(
        format=FORMAT,
        version=VERSION,
        written_by=f"clustergrade {__version__}",
        algorithm=algorithm,
        metric=metric_name(metric),
        rows=len(codes),
        agreement=1.0,
        segments=[Segment(number, name, 0, 0.0) for number, name in sorted(segments.items())],
        named_columns=schema.named,
        table_width=len(schema.names),
        rep=rep,
        columns=columns,
        preparation=steps.stored_preparation(transform),
        landmarks=landmarks,
        frame=frame,
        distance="euclidean",
        whitening=[] if prototypes.whitening is None else prototypes.whitening.tolist(),
        prototypes=[
            Prototype(int(numbers[code]), list(map(_short, centre)), float(penalty))
            for centre, code, penalty in zip(*prototypes[:3], strict=True)
        ],
    )
    return _measured(draft, matrix, numbers[codes])


def _short(value: float) -> float:
    """Most of a category's coordinates are 0, which is half as long as 0.0."""
    return float(value) or 0


def _learnt_rows(codes: Integers) -> Integers:
    """A draw of the rows that have a segment, with some from even the smallest."""
    clustered = np.flatnonzero(codes != NOISE)
    by_code = clustered[codes[clustered].argsort(kind="stable")]
    ranks = np.arange(len(by_code)) - codes[by_code].searchsorted(codes[by_code])
    drawn = clustered[some_rows(len(clustered), _LEARNT_ROWS)]
    return np.union1d(drawn, by_code[ranks < 4 * LEAST_ROWS])


def _own(assigner: Assigner | None, codes: Integers) -> Prototypes | None:
    """k-means and mixtures are such a rule already, unless a centre would give a row away."""
    if assigner is None or np.bincount(codes + 1)[1:].min() < LEAST_ROWS:
        return None
    projection, model, segments = assigner
    if isinstance(model, Centres):
        rule = Prototypes(model.points, segments, np.zeros(len(model.points)))
    elif isinstance(model, Mixture):
        rule = Prototypes(model.means, segments, -2 * model.log_weights, model.whitening)
    elif isinstance(model, Prototypes):
        rule = model._replace(labels=segments[model.labels])
    else:
        return None
    owners = segments[np.minimum(np.arange(len(rule.centres)), len(segments) - 1)]
    owners = rule.labels if isinstance(model, Prototypes) else owners
    kept, whitening = owners != NOISE, rule.whitening
    order = projection.columns.argsort() if projection.axes is None else slice(None)
    if whitening is not None:
        whitening = (whitening if len(whitening) == 1 else whitening[kept])[:, order]
    return Prototypes(rule.centres[kept][:, order], owners[kept], rule.penalties[kept], whitening)


def _measured(draft: Stored, matrix: Matrix, labels: Integers) -> Stored:
    """With what only placing every fitted row can tell."""
    placed, clustered = Placer(draft).place(matrix), labels != NOISE
    usual = np.quantile(placed.distances[clustered], _USUAL)
    segments = []
    for segment in draft.segments:
        here = placed.nearest == segment.number
        farthest = placed.distances[here & clustered].max(initial=usual)
        reach = float(f"{_REACH * farthest + 1e-4:.3g}")
        rows = int(np.count_nonzero(placed.distances[here] <= reach))
        segments.append(replace(segment, rows=rows, reach=reach))
    agreement = np.mean((placed.nearest == labels)[clustered])
    return replace(draft, segments=segments, agreement=round(float(agreement), 4))
