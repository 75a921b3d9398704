"""Numbers and users' text, made fit to show."""

import math
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len, set_cell_size

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Score

BLANK = "-"
# Control codes drive a terminal, direction marks reorder the text around them, and the rest
# cannot be written as UTF-8 or XML.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


class TextTable(NamedTuple):
    """``align`` has a letter for each column: "l" for words, "r" for figures.

    ``hidden`` counts the rows that a limit left out. ``shades``, if any, has for each cell after a
    row's first how far it lies below or above the usual, from -2 to 2.
    """

    header: list[str]
    align: str
    rows: list[list[str]]
    hidden: int = 0
    shades: Sequence[Sequence[int]] = ()


def visible(text: object) -> str:
    r"""Spell out every character that would act instead of being shown.

    >>> print(visible("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def shorten(text: object, width: int) -> str:
    """Cut the middle out of a long name: similar names tend to differ at one end.

    >>> shorten("spend_on_groceries_2024", 12)
    'spend_…_2024'
    """
    whole = visible(text)
    if cell_len(whole) <= width:
        return whole
    tail = set_cell_size(whole[::-1], (width - 1) // 2)[::-1]
    return f"{set_cell_size(whole, width // 2)}…{tail}"


def number(value: float | None, decimals: int = 3) -> str:
    """A score, with its decimals where they fit and say something.

    >>> [number(x) for x in (0.88531, 1234.5, 2e-7, 3e12, float("inf"), None)]
    ['0.885', '1,234', '2e-07', '3.00e+12', 'inf', '-']
    """
    if value is None or math.isnan(value):
        return BLANK
    size = abs(value)
    if 0 < size < 10**-decimals:
        return f"{value:.2g}"
    if size >= 1e7:
        return f"{value:.2e}"
    return f"{value:,.{0 if size >= 1000 else 1 if size >= 100 else decimals}f}"


def quantity(value: float | None) -> str:
    """A value in the user's own units. A year gets no thousands separator.

    >>> [quantity(x) for x in (1975.0, 58138.5, 39.1, 0.99675)]
    ['1975', '58,138', '39.1', '0.9968']
    """
    if value is None or math.isnan(value):
        return BLANK
    return f"{value:,.0f}" if 9999.5 <= abs(value) < 1e12 else f"{value:.4g}"


def score(result: "Score | None", decimals: int = 3) -> str:
    if result is None or result.value is None:
        return BLANK
    if result.margin is None:
        return number(result.value, decimals)
    # Rounded up, so that the printed interval is never narrower than the true one.
    margin = math.ceil(result.margin * 10**decimals) / 10**decimals
    return f"{number(result.value, decimals)} ±{number(margin, decimals)}"


def percent(share: float | None) -> str:
    """A share that never rounds to none or all unless it is.

    >>> [percent(x) for x in (0, 0.001, 0.5, 0.999, 1)]
    ['0%', '<1%', '50%', '>99%', '100%']
    """
    if share is None or math.isnan(share):
        return BLANK
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."
