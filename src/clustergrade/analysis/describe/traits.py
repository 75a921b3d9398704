"""What sets a segment apart from the other rows, and a short name that says so."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from clustergrade.analysis.describe.breakdowns import RARE, Breakdown
from clustergrade.analysis.describe.profiles import Numbers
from clustergrade.utils.typing import Doubles

# Cohen's "medium" difference: d for numbers, h for shares. Less does not set a segment apart.
_NOTABLE = 0.5
# Near 0% and 100%, h makes much of a few points: 100% against 90% tells nobody who they are.
_LEAST_GAP = 0.2
# A column's unit, as in "Income (k$)", only lengthens a name.
_UNIT = re.compile(r"(?<=\S) *[(\[][^()\[\]]*[)\]]$")
MOST_TRAITS, _TRAITS_IN_A_NAME = 4, 2
AVERAGE = "near the average"


class Trait(NamedTuple):
    """A number's ``median``, or the ``share`` that has a category's ``value``.

    ``overall`` is the same figure for all rows; ``standing`` is the difference from the other rows.
    """

    column: str
    direction: Literal["high", "low"]
    median: float
    overall: float
    standing: float
    value: str | None = None
    share: float | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it holds for the typical row: a low mean may go with the usual median."""
        if self.share is not None:
            return self.share >= 0.5
        sign = 1 if self.direction == "high" else -1
        return not sign * self.median <= sign * self.overall


def of_numbers(numbers: Numbers, group: int, wanted: Sequence[int]) -> Iterator[Trait]:
    """``wanted`` has the places of the columns that measure something."""
    for at in np.argsort(-np.abs(numbers.contrasts[group, wanted]), kind="stable")[:MOST_TRAITS]:
        j = wanted[at]
        contrast, (own, overall) = (
            numbers.contrasts[group, j],
            numbers.medians[[group, -1], j].tolist(),
        )
        yield Trait(
            numbers.names[j], "high" if contrast > 0 else "low", own, overall, float(contrast)
        )


def of_categories(breakdowns: Mapping[str, Breakdown], group: int) -> Iterator[Trait]:
    """Each column's most telling value. Of columns that say the same, only the first."""
    said = set()
    for column, breakdown in breakdowns.items():
        values, counts = _with_ends(breakdown)
        sizes = breakdown.counts.sum(axis=1)
        if not (rest := np.delete(sizes, group).sum()):
            continue
        own, others = counts[group] / sizes[group], np.delete(counts, group, 0).sum(axis=0) / rest
        h = 2 * np.subtract(*np.arcsin(np.sqrt(np.minimum([own, others], 1))))
        h[(own - others < _LEAST_GAP) | [value == RARE for value in values]] = 0
        j = int(h.argmax())
        if (spread := counts[:, j].tobytes()) not in said:
            said.add(spread)
            usual = float(counts[:, j].sum() / sizes.sum())
            yield Trait(column, "high", math.nan, usual, float(h[j]), values[j], float(own[j]))


def _with_ends(breakdown: Breakdown) -> tuple[list[str], Doubles]:
    """On a scale, a segment may lean to one end without favouring any one step."""
    values, counts, steps = breakdown
    inner = range(1, steps - 1)
    ends = {f"{values[j]} or lower": counts[:, : j + 1].sum(axis=1) for j in inner}
    ends |= {f"{values[j]} or higher": counts[:, j:steps].sum(axis=1) for j in inner}
    return [*values, *ends], np.column_stack([counts, *ends.values()])


def strongest(traits: Iterable[Trait]) -> list[Trait]:
    notable = (trait for trait in traits if abs(trait.standing) >= _NOTABLE)
    return sorted(notable, key=lambda each: (not each.is_plain, -abs(each.standing)))[:MOST_TRAITS]


def names(
    segments: Sequence[Sequence[Trait]], kept: Mapping[int, str], spare: Sequence[str] = ()
) -> list[str]:
    """A different name for each segment, from as few of its traits as tell it from the others.

    ``kept`` has names that are given, by the segment's place; ``spare`` those for want of traits.
    """
    medians = defaultdict(list)
    for trait in (trait for traits in segments for trait in traits):
        medians[trait.column, trait.direction].append(trait.median)
    short = {column: _UNIT.sub("", column) for column, _ in medians}
    if len(set(short.values())) < len(short):
        short = {column: column for column in short}
    phrases = [
        [
            _phrase(trait, short[trait.column], medians[trait.column, trait.direction])
            for trait in traits
        ]
        for traits in segments
    ]
    lengths = [_TRAITS_IN_A_NAME] * len(phrases)
    for _ in range(MOST_TRAITS - _TRAITS_IN_A_NAME):
        sets = [frozenset(each[:n]) for each, n in zip(phrases, lengths, strict=True)]
        alike = Counter(sets)
        lengths = [n + (alike[each] > 1) for each, n in zip(sets, lengths, strict=True)]
    found, taken = dict(kept), set(kept.values())
    for place, (each, length) in enumerate(zip(phrases, lengths, strict=True)):
        if place not in found:
            name = plain = ", ".join(each[:length]) or (spare[place] if spare else AVERAGE)
            repeats = 1
            while name in taken:
                name = f"{plain} ({(repeats := repeats + 1)})"
            found[place] = name
            taken.add(name)
    return [found[place] for place in range(len(phrases))]


def _phrase(trait: Trait, column: str, rivals: Sequence[float]) -> str:
    """``rivals`` are the medians of all segments with this trait, this one's among them."""
    if trait.value is None:
        sign = 1 if trait.direction == "high" else -1
        beaten = sum(sign * trait.median > sign * median for median in rivals)
        return f"{trait.direction}{'est' * (0 < beaten == len(rivals) - 1)} {column}"
    return f"{column}: {trait.value}"
