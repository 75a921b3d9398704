"""A sample of the rows flattened to two dimensions, for the map."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from clustergrade.analysis.geometry.subsample import WorkingSample
from clustergrade.distances.row_blocks import take_rows
from clustergrade.distances.summaries.neighbours import nearest_neighbours
from clustergrade.inputs.arrays.blocks import dense
from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.utils.typing import Floats, Integers

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Scoresheet

# More marks than this only hide one another.
MAP_ROWS = 4000
# So many rows are laid out in about three seconds, and show 50 clusters by 30 marks each.
LAID_OUT_ROWS = 1500
# Enough marks to show where a small cluster lies.
LEAST_PER_CLUSTER = 5
# A layout gives up distances, and clumps even data without groups. It is worth that only where
# there are many axes, of which the first two hold too little, and rows enough to have neighbours.
_MANY_AXES, _ENOUGH_VARIANCE, _LEAST_ROWS = 10, 0.8, 60
# Fewer neighbours than this break a cluster up into crumbs.
_NEIGHBOURS = 40
# scikit-learn spends 250 steps on gathering the groups; the others spread them out again.
_STEPS = 350
# Barnes and Hut's trade of accuracy for time, at the quick end of what scikit-learn advises.
_ANGLE = 0.8


class Links(NamedTuple):
    """``near`` has each node's neighbours, nearest first. Copies of a row share a ``node``."""

    near: NDArray[np.uint16]
    counted: Integers
    node: Integers


class Projection(NamedTuple):
    """``columns`` names the axes where they are the data's own; else they are principal axes,
    which hold the share ``variance``. With ``links``, they are only where a layout starts.
    """

    points: Floats
    codes: Integers
    silhouettes: Floats
    variance: float = 1.0
    columns: tuple[str, str] | None = None
    links: Links | None = None


def project(
    sheet: "Scoresheet", sample: WorkingSample | None, shown: Sequence[int], columns: Sequence[str]
) -> Projection:
    """``sample`` is the working sample of the scored rows, if there is one already."""
    space, seed = sheet.space, sheet.seed
    size = min(space.rows, MAP_ROWS)
    index = sample.index if sample else np.random.default_rng(seed).choice(space.rows, size, False)
    index = np.append(index, _of_small_clusters(sheet.codes, index, shown, seed))
    if len(columns) <= 2 and space.metric not in ("cosine", "precomputed"):
        rows = np.sort(index[_thinned(sheet.codes[index], shown, MAP_ROWS)])
        points = _own_axes(dense(take_rows(space.matrix, rows)).astype(np.float64), seed)
        axes = columns[0], [*columns, "Random spread"][1]
        return Projection(points, sheet.codes[rows], sheet.silhouettes.value[rows], columns=axes)
    with single_threaded_libraries():
        if sample is None or len(index) > len(sample.index):
            sample = WorkingSample(space, np.sort(index), seed)
        points, variance = _principal_axes(sample.rows)
        wide = sample.rows.shape[1] > _MANY_AXES and variance < _ENOUGH_VARIANCE
        places = _thinned(sheet.codes[sample.index], shown, LAID_OUT_ROWS if wide else MAP_ROWS)
        links = _links(sample, places) if wide else None
    rows = sample.index[places]
    return Projection(
        points[places], sheet.codes[rows], sheet.silhouettes.value[rows], variance, links=links
    )


def _links(sample: WorkingSample, places: Integers) -> Links | None:
    nodes, counted, node = np.unique(sample.node[places], return_index=True, return_inverse=True)
    if len(nodes) < _LEAST_ROWS:
        return None
    near, _ = nearest_neighbours(sample.graph.space.subset(nodes), _NEIGHBOURS)
    return Links(near.astype(np.uint16), counted, node)


def lay_out(view: Projection, seed: int) -> Projection:
    """t-SNE of the neighbour graph, where the view has one."""
    if view.links is None:
        return view
    from sklearn.manifold import TSNE

    near, counted, node = view.links
    nodes, count = near.shape
    # At these lengths a link's weight is a power of its rank, whatever the metric and its unit.
    # scikit-learn expects each node first among its own neighbours.
    lengths = np.tile(np.sqrt(np.log(np.arange(1.0, count + 2))), nodes)
    ends = np.column_stack([np.arange(nodes), near]).ravel()
    graph = csr_array((lengths, ends, np.arange(nodes + 1) * (count + 1)), shape=(nodes, nodes))
    start = view.points[counted]
    layout = TSNE(
        perplexity=(count - 1) / 3,
        max_iter=_STEPS,
        metric="precomputed",
        init=start * (1e-4 / start[:, 0].std()),  # the scale of scikit-learn's own start
        angle=_ANGLE,
        random_state=seed,
    )
    with single_threaded_libraries():
        return view._replace(points=layout.fit_transform(graph)[node])


def _of_small_clusters(
    codes: Integers, index: Integers, shown: Sequence[int], seed: int
) -> Integers:
    """More rows for the clusters of which ``index`` has too few."""
    drawn, generator, parts = codes[index], np.random.default_rng(seed), [index[:0]]
    for code in shown:
        if np.count_nonzero(drawn == code) < LEAST_PER_CLUSTER:
            parts.append(generator.permutation(np.flatnonzero(codes == code))[:LEAST_PER_CLUSTER])
    return np.setdiff1d(np.concatenate(parts), index)


def _thinned(codes: Integers, shown: Sequence[int], size: int) -> Integers:
    """The first places of a sample, which are a random draw, and the first of each cluster."""
    firsts = [np.flatnonzero(codes == code)[:LEAST_PER_CLUSTER] for code in shown]
    return np.unique(np.concatenate([np.arange(min(size, len(codes))), *firsts]))


def _own_axes(values: Floats, seed: int) -> Floats:
    gappy = np.ma.masked_invalid(values)
    values = np.where(gappy.mask, gappy.mean(axis=0).filled(0), values)
    spread = np.random.default_rng(seed).uniform(-0.2, 0.2, (len(values), 1)) * np.ptp(values[:, 0])
    return np.hstack([values, spread])[:, :2]


def _principal_axes(rows: Floats) -> tuple[Floats, float]:
    # A column of zeros gives a second axis to rows that lie on a line.
    centred = np.column_stack([rows - rows.mean(axis=0), np.zeros(len(rows))])
    spreads, directions = np.linalg.eigh(centred.T @ centred)
    held = float(spreads[-2:].sum() / spreads.sum()) if spreads.any() else 1.0
    return centred @ directions[:, :-3:-1], min(1.0, round(held, 9))
