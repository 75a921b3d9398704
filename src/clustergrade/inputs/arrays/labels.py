"""Labels of any type as small whole numbers, and the weights that go with them."""

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustergrade.inputs.arrays.matrix import is_a, is_null, on_host
from clustergrade.inputs.text.patterns import is_missing
from clustergrade.utils.typing import Floats, Integers, Mask

if TYPE_CHECKING:
    from pandas import Index

NOISE = -1
# HDBSCAN's labels for rows with an infinite and with a missing value, as numbers and as text.
_UNUSABLE = frozenset({-2, -3, "-2", "-3", "-2.0", "-3.0"})
# A training set shares up to 90% of its row numbers with 0, 1, 2, ... and is no reordering of them.
_SAME_ROWS = 0.95
# Counting converts its input to 64 bits, so long label arrays are counted a part at a time.
_COUNTED_AT_ONCE = 1 << 16


class Labels(NamedTuple):
    codes: Integers  # a cluster's place in names, or NOISE for noise and missing labels
    names: list[Any]
    missing: Mask


def encode_labels(labels: Any, noise: Hashable = NOISE, allow_missing: bool = False) -> Labels:
    """Number the clusters from 0 in the order of their labels."""
    vector = _as_vector(labels)
    places, distinct = _factorise(vector)
    # Whole numbers are never missing, and asking each of many would take longer than scoring.
    whole = isinstance(vector, np.ndarray) and vector.dtype.kind in "iu"
    # A file gives the noise label as text.
    noises: set[Hashable] = set() if noise is None else {noise, str(noise), f"{noise}.0"}
    absent = [] if whole else _gaps(distinct, noises)
    missing = np.array(absent)[places] if any(absent) else np.zeros(len(places), bool)
    if any(absent) and not allow_missing:
        raise ValueError(
            f"{missing.sum()} of the labels are missing, the first at row {missing.argmax()}. "
            "Drop those rows, or label them -1 for noise."
        )
    present = np.flatnonzero(np.logical_not(absent)).tolist() if absent else range(len(distinct))
    kept = [at for at in present if distinct[at] not in noises]
    if NOISE in noises or "-1" in noises:
        kept = _without_unusable(kept, distinct)
    try:
        kept.sort(key=distinct.__getitem__)
    except TypeError:
        kept.sort(key=lambda at: (type(distinct[at]).__name__, str(distinct[at])))
    if kept != list(range(len(distinct))):
        code_of = np.full(len(distinct), NOISE, np.int32)
        code_of[kept] = np.arange(len(kept))
        places = code_of[places]
    return Labels(places.astype(np.int32, copy=False), [distinct[at] for at in kept], missing)


def _gaps(distinct: Sequence[Hashable], noises: set[Hashable]) -> list[bool]:
    """``NA`` is a gap among labels such as 1, 2 or C1, C2, and a name beside ``EU``."""
    absent = [is_null(label) for label in distinct]
    spelled = [isinstance(x, str) and x not in noises and is_missing(x) for x in distinct]
    if not any(spelled):
        return absent
    gaps = [a or s for a, s in zip(absent, spelled, strict=True)]
    names = [str(x) for x, gap in zip(distinct, gaps, strict=True) if not gap and x not in noises]
    return gaps if 2 * sum(name[-1].isdigit() for name in names) > len(names) else absent


def _without_unusable(kept: list[int], distinct: Sequence[Hashable]) -> list[int]:
    """-2 and -3 are noise only where the clusters are numbered 0, 1, ... as HDBSCAN does it."""
    if _UNUSABLE.isdisjoint(distinct):
        return kept
    rest = [at for at in kept if distinct[at] not in _UNUSABLE]
    numbers = {re.sub(r"\.0$", "", str(distinct[at])) for at in rest}
    return rest if len(rest) > 1 and numbers == set(map(str, range(len(rest)))) else kept


def is_counter(numbers: Integers) -> bool:
    """Whether these are fresh row numbers, from 0 or from 1."""
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def are_out_of_step(rows: "Index[int]", labels: "Index[int]") -> bool:
    """Whether two indexes speak against pairing by position."""
    if rows.equals(labels):
        return False
    numbered = [index.dtype.kind in "iu" for index in (rows, labels)]
    if not all(numbered):
        return not any(numbered)
    if is_counter(np.asarray(labels)):
        # Series(model.labels_) is fine beside a filtered frame, and unclear beside a shuffled one.
        return not rows.is_monotonic_increasing and rows.is_unique and bool(rows.isin(labels).all())
    if is_counter(np.asarray(rows)):
        shuffled = labels.is_unique and not labels.is_monotonic_increasing
        return shuffled and bool(
            labels.isin(rows).sum() >= min(_SAME_ROWS * len(rows), len(rows) - 1)
        )
    return True


def check_alignment(data: Any, values: Any, what: str = "labels") -> None:
    """Refuse labels or weights that cannot be paired with the rows by position."""
    rows, count = (v.shape[0] if getattr(v, "shape", ()) else len(v) for v in (data, values))
    if rows != count and not np.isnan(rows + count):
        raise ValueError(f"X has {rows} rows, but there are {count} {what}.")
    indexed = all(
        is_a(v, "pandas", "DataFrame") or is_a(v, "pandas", "Series") for v in (data, values)
    )
    if indexed and are_out_of_step(data.index, values.index):
        raise ValueError(
            f"The indexes of X and the {what} differ: they hold other rows, or another order. "
            f"Pass {what}.loc[X.index] to pair them by index, or {what}.to_numpy() by position."
        )


def as_weights(weights: ArrayLike) -> Floats:
    """Weights are counts: 3 stands for three copies of a row, and 0 removes it."""
    try:
        counts = np.asarray(on_host(weights), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"sample_weight must hold numbers: {error}") from None
    if counts.ndim != 1:
        raise ValueError(f"sample_weight needs one number per row; its shape is {counts.shape}.")
    bad = ~np.isfinite(counts) | (counts < 0) | (counts != np.floor(counts))
    if bad.any():
        raise ValueError(
            "Weights are counts, so whole and not negative, "
            f"but row {bad.argmax()} has {counts[bad.argmax()]}."
        )
    return counts


def tally(codes: Integers, lowest: int, count: int, weights: Floats | None = None) -> NDArray[Any]:
    """How often each of the ``count`` whole numbers from ``lowest`` on occurs."""
    step = max(_COUNTED_AT_ONCE, count)
    total = np.zeros(count, np.intp if weights is None else np.float64)
    for start in range(0, len(codes), step):
        part = slice(start, start + step)
        shifted = np.subtract(codes[part], lowest, dtype=np.intp) if lowest else codes[part]
        total += np.bincount(shifted, None if weights is None else weights[part], count)
    return total


def find_each(codes: Integers, count: int) -> Integers:
    """A row with each code from 0 on, or -1. Usually the first few rows already show them all."""
    found, start = np.full(count + 1, -1), 0
    while start < len(codes) and (not start or found[:-1].min() < 0):
        part = codes[start : start + max(min(256 + 4 * start, _COUNTED_AT_ONCE), count)]
        found[part] = np.arange(start, start + len(part))
        start += len(part)
    return found[:-1]


def _as_vector(labels: Any) -> Any:
    labels = on_host(labels)
    if is_a(labels, "pandas", "Series") and labels.dtype.kind == "O":
        return labels
    if is_a(labels, "numpy.ma", "MaskedArray"):
        labels = labels.tolist()
    if isinstance(labels, list | tuple) and labels and not isinstance(labels[0], list | np.ndarray):
        # NumPy would turn a NaN among text into "nan", and 1 beside "1" into the same label.
        plain = set(map(type, labels)) in ({int}, {float}, {np.int32}, {np.int64})
        if not plain:
            return np.fromiter(labels, object, len(labels))
    vector = np.asarray(labels)
    if (
        vector.dtype.kind == "f"
        and vector is not labels
        and (np.abs(vector) >= np.float64(2**53)).any()
    ):
        # Beside a gap, or past 2**63, whole numbers became floats, which merge neighbours.
        if is_a(labels, "pandas", "DataFrame"):
            labels = labels.astype(object)
        listed = getattr(labels, "to_pylist", None) or getattr(labels, "to_list", None)
        vector = np.array(listed() if listed else labels, dtype=object)
    if vector.ndim == 2 and vector.shape[1] == 1:
        vector = vector[:, 0]
    if vector.ndim != 1:
        raise ValueError(f"labels must hold one label per row, but their shape is {vector.shape}.")
    return vector


def _factorise(labels: Any) -> tuple[Integers, list[Any]]:
    """Each row's place in a list of the distinct labels, and that list."""
    if not isinstance(labels, np.ndarray):
        places, distinct = labels.factorize(use_na_sentinel=False)
        return places, list(distinct)
    if labels.dtype.kind in "iu" and len(labels):
        lowest, highest = int(labels.min()), int(labels.max())
        if highest - lowest <= 2 * len(labels) and -(2**31) < lowest <= highest < 2**31:
            places = labels.astype(np.int32)
            if lowest:
                places -= lowest
            present = find_each(places, highest - lowest + 1) >= 0
            if not present.all():
                places = (np.cumsum(present, dtype=np.int32) - 1)[places]
            return places, (np.flatnonzero(present) + lowest).tolist()
    if labels.dtype.kind in "biufmM":
        distinct, places = np.unique(labels, return_inverse=True)
        return places, list(distinct) if labels.dtype.kind in "mM" else distinct.tolist()
    cells = labels.tolist()
    try:
        place_of = {label: at for at, label in enumerate(dict.fromkeys(cells))}
    except TypeError as error:
        raise ValueError(f"Each label must be a single value ({error}).") from None
    return np.fromiter(map(place_of.__getitem__, cells), np.int32, len(cells)), list(place_of)
