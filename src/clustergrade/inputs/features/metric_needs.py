"""What a metric needs of the rows and columns: a direction, radians, or distances."""

import re
from collections.abc import Sequence

import numpy as np

from clustergrade.inputs.arrays.blocks import blocks, dense
from clustergrade.inputs.arrays.matrix import is_sparse, on_host
from clustergrade.inputs.text.names import words_of
from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.typing import Doubles, Mask, Matrix

_LATITUDE = re.compile(r"(^| )lat\d*( |$)|latitud|breite|^y$")
_LONGITUDE = re.compile(r"(^| )(lon|lng|long)\d*( |$)|longitud|l(ä|ae)nge|^x$")
# This many rows show whether a square table is symmetric.
_MIRRORED_ROWS = 50


def undefined_rows(matrix: Matrix, metric: object) -> tuple[str, Mask] | None:
    """The rows to which the metric gives no distance, and why."""
    if metric not in ("cosine", "correlation", "jensenshannon", "braycurtis"):
        return None
    constant = metric == "correlation"
    if is_sparse(matrix):
        low, high = dense(matrix.min(axis=1)).ravel(), dense(matrix.max(axis=1)).ravel()
        rows = (low == high) & (constant | (high == 0))
    elif isinstance(matrix, np.ndarray):
        rows = np.zeros(len(matrix), bool)
        for span, block in blocks(matrix):
            # Two columns rule out nearly every row.
            if not _varies(block[:, [0, -1]], constant).all():
                rows[span] = ~_varies(block, constant)
    else:
        rows = ~on_host(_varies(matrix, constant))
    # Bray-Curtis is 0 / 0 only between two such rows.
    if rows.sum() <= (metric == "braycurtis"):
        return None
    return f"{'one value throughout' if constant else 'all zeros'}, so no {metric} distance", rows


def _varies(block: Matrix, constant: bool) -> Matrix:
    return ((block != (block[:, :1] if constant else 0)) & (block == block)).any(1)


def coordinates(names: Sequence[str]) -> list[str]:
    """The latitude and the longitude, if the names tell; otherwise nothing."""
    north, east = (
        [name for name in names if pattern.search(words_of(name))]
        for pattern in (_LATITUDE, _LONGITUDE)
    )
    if len(names) == 2:  # one name settles both
        north, east = (
            north or [n for n in names if n not in east],
            east or [n for n in names if n not in north],
        )
    return north + east if len(north) == len(east) == 1 and north != east else []


def in_radians(matrix: Matrix, names: Sequence[str]) -> tuple[Doubles, str]:
    """Latitudes and longitudes in radians, and a note on how they were read."""
    places = dense(matrix).astype(np.float64)
    north, east = np.abs(places).max(axis=0)
    if north > 90 or east > 360:
        name, kind, most = (
            (names[0], "latitude", north) if north > 90 else (names[1], "longitude", east)
        )
        raise ValueError(
            f"haversine takes {quoted(name)} as the {kind}, but it reaches {most:g}. "
            "Give latitude and then longitude, in degrees or radians."
        )
    called = any(re.search(r"\bdeg", words_of(name)) for name in names)
    # As float32, a pole lies a little past π / 2.
    degrees = called or north > np.float32(np.pi / 2) or east > np.float32(2 * np.pi)
    unit = "degrees, and converted to radians" if degrees else "radians"
    note = f"Read {quoted(names[0])} as latitude and {quoted(names[1])} as longitude, in {unit}."
    return np.radians(places) if degrees else places, note


def distance_matrix_notes(matrix: Matrix, kept: Mask) -> list[str]:
    """``matrix`` has the kept rows, and all the used columns."""
    rows = np.flatnonzero(kept)[:_MIRRORED_ROWS]
    if matrix.shape[1] != len(kept) or len(rows) < 3:
        return []
    corner = dense(matrix[: len(rows)])[:, rows].astype(np.float64)
    noise = 1e-3 * corner.max()  # as much as float32 leaves under a square root
    if not (noise > 0 and corner.min() >= -noise and corner.diagonal().max() <= noise):
        return []
    if np.abs(corner / 2 - corner.T / 2).max() > noise:
        return []
    return [
        "The data looks like a matrix of distances, but its columns were taken as measurements. "
        "To score the distances, give metric='precomputed' (--metric precomputed)."
    ]
