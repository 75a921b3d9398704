"""A column of durations, typed or written out, as numbers of days."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustergrade.inputs.tables.column import WORDED_STEPS, Column, as_text, sampled
from clustergrade.inputs.text.parse_numbers import gaps_in, mask

# One unit for all data, so that new rows are read as the first were.
_DAY, _NOTE = np.timedelta64(1, "D"), "Durations count in days."
_AMOUNT = r"[0-9]+(?:\.[0-9]+)?"
_CLOCK = r"[0-9]+:[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?"
_PART = f"{_AMOUNT} ?(?:days?|hours?|hr|min(?:utes?)?|sec(?:onds?)?|ms|[dhms])"
_ISO = f"P[0-9]+D|P(?:[0-9]+D)?T(?:{_AMOUNT}[HMS])+"
_DURATION = f"^-?(?:(?:{_PART},? ?)+(?:[+]?{_CLOCK})?|{_ISO}|{_CLOCK})$"
# 08:30:00 is a time of day, unless the column's name or another cell says otherwise.
_TIME_OF_DAY = r"^(?:[01]?[0-9]|2[0-3]):|^24:00(?::00)?$"
_NAME = re.compile(
    r"duration|elapsed|length|dauer|durée|duración|runtime|dwell|wait|spent|pace|tenure|recency"
    r"|(talk|hold|handle|handling|lap|watch|session|total|avg|average|response)[ _]?time"
    r"|time[ _]?(on|to|taken)",
    re.IGNORECASE,
)


def in_days(column: Column, name: str) -> Column | None:
    """None unless the column holds durations. Numbers in one unit, like 5 min, stay as they are."""
    if isinstance(column.cells, pd.Series):
        if column.kind != "duration":
            return None
        spans = pd.to_timedelta(column.cells.to_numpy(na_value=np.timedelta64("NaT")))
        days = spans.to_numpy() / _DAY
        return Column(as_text(pd.Series(spans)), "number", days, note=_NOTE)
    if column.numbers is not None and column.fault is None:
        return None
    sample = [" ".join(cell.split()) for cell in sampled(column.cells)]
    if 2 * sum(len(c) < 60 and bool(re.match(_DURATION, c)) for c in sample) <= len(sample):
        return None
    text = pc.utf8_trim_whitespace(pc.utf8_normalize(column.text(), "NFKC"))
    valid = mask(pc.match_substring_regex(text, _DURATION))
    if mask(pc.match_substring_regex(text, _TIME_OF_DAY))[valid].all() and not _NAME.search(name):
        return None
    # Minutes and seconds look the same, and differ only by a factor.
    short = pc.match_substring_regex(text, "^-?[0-9]+:[0-9]+$")
    long = mask(pc.match_substring_regex(text, "^-?[0-9]+:[0-9]+:")).any()
    text = pc.replace_substring_regex(
        text, "^(-?)([0-9]+:[0-9]+)$", r"\100:\2" if long else r"\1\2:00"
    )
    text = pc.replace_substring_regex(text, "(days?), ", r"\1 +")  # Python's own spelling
    spans = pd.to_timedelta(
        np.asarray(pc.if_else(valid, text, pa.scalar(None, text.type))), errors="coerce"
    )
    days = spans.to_numpy() / _DAY
    words = np.isnan(days) & ~gaps_in(column.cells)
    if words.any() and column.numbers is None and len(text.unique()) <= WORDED_STEPS:
        return None  # steps of a scale, such as "1 day", "2 days", "never"
    fault = int(words.argmax()), "is not a duration, but most of the column is"
    note = _NOTE + " A cell like 1:30 is hours and minutes." * bool(mask(short).any() and not long)
    return Column(column.cells, "number", days, fault=fault if words.any() else None, note=note)
