"""Has the population changed? Every check compares a share among the fitted and the new rows.

A change counts when it is both beyond chance, which keeps small tables silent, and large enough
to matter, which keeps large ones silent.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import hypergeom

from clustergrade.analysis.model.format import Column, Spread, Stored
from clustergrade.utils.phrases import count
from clustergrade.utils.typing import Doubles, Integers

# How often a kind of finding may come up on a fresh draw of the same population.
CHANCE = 0.001
# Cohen's h. The first is 5 points on a share of 50%, and 2 on one of 5%; the second twice that.
LEAST_CHANGE, LEAST_SHIFT = 0.1, 0.2

Kind = Literal["unplaced", "new_category", "share", "shift"]
Evidence: TypeAlias = dict[str, str | float]


@dataclass(frozen=True)
class Drift:
    """A finding about new rows, with the fields of any other."""

    kind: Kind
    clusters: tuple[int, ...]
    message: str
    evidence: Evidence


def drift(stored: Stored, sizes: Integers, rows: int, spreads: Sequence[Spread]) -> list[Drift]:
    """``sizes`` counts the new rows in each segment, and ``spreads`` sum up their columns."""
    if not rows:
        return []
    columns = [(c, c.seen, now) for c, now in zip(stored.columns, spreads, strict=False) if c.seen]
    found = [*_unplaced(stored, rows - int(sizes.sum()), rows)]
    for column, before, now in columns:
        found += _new_categories(column.name, before, now, len(columns))
    found += _shares(stored, sizes)
    for column, before, now in columns:
        found += _shift(column, before, now, len(columns))
    return found


def _changes(before: ArrayLike, old: int, after: ArrayLike, new: int, tests: int) -> Doubles:
    """Cohen's h for each pair of counts, or 0 where Fisher's exact test puts it down to chance."""
    before, after = np.atleast_1d(before), np.atleast_1d(after)
    if not (old and new):
        return np.zeros(len(before))
    drawn = old + new, before + after, new
    tail = np.minimum(hypergeom.cdf(after, *drawn), hypergeom.sf(after - 1, *drawn))
    h = 2 * (np.arcsin(np.sqrt(after / new)) - np.arcsin(np.sqrt(before / old)))
    return np.where(2 * tail * tests < CHANCE, h, 0)


def _pair(before: float, after: float) -> tuple[str, Evidence]:
    digits = 0 if abs(after - before) >= 0.02 else 1
    words = f"from {before:.{digits}%} to {after:.{digits}%}"
    return words, {"before": float(before), "now": float(after)}


def _unplaced(stored: Stored, unplaced: int, rows: int) -> Iterator[Drift]:
    before = stored.rows - sum(segment.rows for segment in stored.segments)
    if _changes(before, stored.rows, unplaced, rows, 1)[0] >= LEAST_CHANGE:
        words, evidence = _pair(before / stored.rows, unplaced / rows)
        message = (
            f"Rows that fit no segment rose {words} ({count(unplaced, 'row')}). "
            "Look at those labelled -1 for errors, other units or a new group."
        )
        yield Drift("unplaced", (), message, evidence | {"rows": unplaced})


def _new_categories(name: str, before: Spread, now: Spread, tests: int) -> Iterator[Drift]:
    if _changes(before.other, before.rows, now.other, now.rows, tests)[0] >= LEAST_CHANGE:
        words, evidence = _pair(before.other / before.rows, now.other / now.rows)
        message = (
            f"{name} has new values: those that the model does not know rose {words} of the "
            "rows. Check their spelling, or refit."
        )
        yield Drift("new_category", (), message, evidence | {"column": name, "rows": now.other})


def _shares(stored: Stored, sizes: Integers) -> Iterator[Drift]:
    before = np.array([segment.rows for segment in stored.segments])
    old, new = int(before.sum()), int(sizes.sum())
    changes = _changes(before, old, sizes, new, len(sizes))
    for at in np.argsort(-np.abs(changes)):
        if abs(changes[at]) >= LEAST_CHANGE:
            segment, (words, evidence) = (
                stored.segments[at],
                _pair(before[at] / old, sizes[at] / new),
            )
            moved = "grew" if changes[at] > 0 else "shrank"
            message = f"Segment {segment.number} ({segment.name}) {moved} {words} of the rows."
            yield Drift("share", (segment.number,), message, evidence)


def _shift(column: Column, before: Spread, now: Spread, tests: int) -> Iterator[Drift]:
    """The largest change among a column's categories, or its shares up to each edge, or gaps."""
    parts = column.categories or [f"up to {edge:,.12g}" for edge in before.edges]
    tests *= len(parts) + 1
    old, new = before.rows - before.gaps, now.rows - now.gaps
    checks = [
        *(
            (part, a, old, b, new)
            for part, a, b in zip(parts, before.counts, now.counts, strict=True)
        ),
        ("missing", before.gaps, before.rows, now.gaps, now.rows),
    ]
    changes = [abs(_changes(*check[1:], tests)[0]) for check in checks]
    if max(changes) >= LEAST_SHIFT:
        part, was, old, now_is, new = checks[int(np.argmax(changes))]
        words, evidence = _pair(was / old, now_is / new)
        message = f"{column.name} has shifted: the share that is {part} went {words}."
        yield Drift("shift", (), message, evidence | {"column": column.name, "values": part})
