"""Undoes rounding and copying, which would otherwise look like peaks with valleys between."""

import numpy as np

from clustergrade.utils.typing import Doubles, Integers

# If shuffling each column apart leaves this share of the rows distinct, equal rows do not arise
# by chance from the few values that the columns take: they are copies.
DISTINCT_BY_CHANCE = 0.95
# Rounded values rise in steps that change by less than this factor from one to the next, also
# after a logarithm. Between random values the typical factor is 3.
EVEN_STEPS = 1.75
# A tied value spreads half-way to the next on either side, but on one side at most this many
# times as far as on the other, so that the last value before a real gap does not fill it.
LOPSIDED = 2.0


def dequantise(rows: Doubles, distinct: Integers, seed: int) -> tuple[Integers, Doubles]:
    """Which rows count, and those rows with each tied value spread over what rounds to it."""
    generator, counted = np.random.default_rng(seed), distinct
    if len(distinct) < len(rows) and any(map(_is_rounded, rows.T)):
        shuffled = generator.permuted(rows, axis=0)
        if len(np.unique(shuffled, axis=0)) < DISTINCT_BY_CHANCE * len(rows):
            counted = np.arange(len(rows))
    spread = rows[counted]
    for column in spread.T:
        column += _offsets(column, generator)
    return counted, spread


def _is_rounded(values: Doubles) -> bool:
    steps = np.diff(np.unique(values))
    if len(steps) < 2:
        return len(steps) == 1
    return bool(np.median(abs(np.diff(np.log(steps)))) < np.log(EVEN_STEPS))


def _offsets(values: Doubles, generator: np.random.Generator) -> Doubles:
    levels, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(levels) in (1, len(values)):
        return np.zeros(len(values))
    halves = np.pad(np.diff(levels) / 2, 1, mode="edge")
    below = np.minimum(halves[:-1], LOPSIDED * halves[1:]) * (counts > 1)
    above = np.minimum(halves[1:], LOPSIDED * halves[:-1]) * (counts > 1)
    offsets = generator.uniform(-below[level], above[level])
    # A column that is one value in nearly all rows would be drowned, and drown the others.
    return np.asarray(offsets * min(1, values.std() / offsets.std()))
