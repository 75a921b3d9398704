"""Recognises the row of totals that spreadsheets end with."""

import re

import numpy as np

from clustergrade.inputs.tables.column import Column

_WORD = re.compile(
    r"\W*((grand|sub) ?)?(totals?|totale|totaal|sum|summe?|suma|somme|gesamt\w*|итого|合计|合計)\b",
    re.IGNORECASE,
)
# With fewer rows above it, a last row of whole numbers equals their sum by chance too often.
_UNMARKED_ROWS = 8
# A total is often shown rounded, or sums cells that are.
_ROUNDING = 1e-3


def ends_in_totals(columns: list[Column]) -> bool:
    """A row that says "Total" needs one column to add up; one that does not, most of them."""
    wordy = [c for c in columns if c.numbers is None or c.fault]
    last = [column.text()[-1].as_py().strip() for column in wordy]
    numeric = [c for c in columns if c.numbers is not None and (c.gaps is None or not c.gaps[-1])]
    if any(map(_WORD.match, last)):
        return any(map(_adds_up, numeric))
    complete = all(last) and len(wordy) + len(numeric) >= len(columns)
    if complete and len(columns[0].cells) <= _UNMARKED_ROWS:
        return False
    return 2 * sum(map(_adds_up, numeric)) > len(numeric)


def _adds_up(column: Column) -> bool:
    values = column.floats()
    above, total = values[:-1], values[-1]
    with np.errstate(all="ignore"):
        summed = above.sum() if column.gaps is None else np.nansum(above)
        if not abs(summed - total) < _ROUNDING * abs(total):
            return False
    return bool(np.count_nonzero(np.nan_to_num(above)) > 1)
