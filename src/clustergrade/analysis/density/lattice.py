"""Whether clusters of categories are more than the cells of a lattice.

Between "yes" and "no" there is always a valley, so density cannot tell. Groups show in that the
columns agree: a row's other columns, which place it in a cluster, foretell the one withheld.
"""

import numpy as np

from clustergrade.distances.encoded_space import Layout
from clustergrade.utils.typing import Doubles, Integers, Mask

# Independent categories have a support of about 0. A single pair of related columns among
# independent ones, or answers that barely correlate, stay under this.
LEAST_SUPPORT = 0.3
# Cells that differ only in the withheld column tie, and rounding would give that column away.
_TIE = 1e-9


def support(rows: Doubles, layout: Layout, codes: Integers) -> float:
    """The share of the variance between clusters that lies in measurements, or in categories
    that the other columns foretell. ``codes`` has no noise.
    """
    values, source, categorical = _coordinates(rows, layout)
    if source.min() == source.max():  # a lone column is all there is to go by
        return 1.0
    codes = np.unique(codes, return_inverse=True)[1]
    centres, sizes = _centres(values, codes)
    between = sizes @ centres**2
    distances = (centres**2).sum(axis=1) - 2 * values @ centres.T
    kept = between[~categorical].sum()
    for column in np.unique(source[categorical]):
        own, parts = values[:, source == column], centres[:, source == column]
        others = distances - (parts**2).sum(axis=1) + 2 * own @ parts.T
        placed = (others <= others.min(axis=1, keepdims=True) + _TIE).argmax(axis=1)
        means, counts = _centres(own, placed)
        by_chance = (np.count_nonzero(counts) - 1) * own.var(axis=0).sum()
        kept += min((counts @ means**2).sum() - by_chance, between[source == column].sum())
    return float(kept / (between.sum() or 1))


def _coordinates(rows: Doubles, layout: Layout) -> tuple[Doubles, Integers, Mask]:
    """Centred, with gaps at the centre. Codes become indicators, beside numbers in their range."""
    source, categorical, nominal = layout
    values = np.asarray(rows, np.float64)
    if nominal.any():
        pieces = [
            (x[:, None] == np.unique(x)) / np.sqrt(2) if coded else _in_range(x)[:, None]
            for x, coded in zip(values.T, nominal, strict=True)
        ]
        widths = [piece.shape[1] for piece in pieces]
        values = np.hstack(pieces)
        source, categorical = source.repeat(widths), categorical.repeat(widths)
    values = values / (np.nanmax(np.abs(values)) or 1)
    mean = np.nansum(values, axis=0) / (values == values).sum(axis=0).clip(1)
    return np.nan_to_num(values - mean), source, categorical


def _in_range(values: Doubles) -> Doubles:
    return np.asarray(values / (np.fmax.reduce(values) - np.fmin.reduce(values) or 1))


def _centres(values: Doubles, codes: Integers) -> tuple[Doubles, Integers]:
    sizes = np.bincount(codes)
    sums = np.column_stack([np.bincount(codes, column) for column in values.T])
    return sums / sizes.clip(1)[:, None], sizes
