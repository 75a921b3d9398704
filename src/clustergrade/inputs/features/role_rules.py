"""Which numeric columns measure something, and which only name, code or count off the rows.

The rules on codes look at how often values repeat and never at their size, so that a change
of unit cannot change the choice.
"""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clustergrade.inputs.arrays.blocks import some_rows
from clustergrade.inputs.arrays.rounding import is_rounding
from clustergrade.inputs.text.names import THINGS, is_label_name, words_of

# The days of the week are still a code. Counts with more values than that behave as amounts.
CODE_LEVELS = 7
# With up to three values there is no scale to speak of, however rare one of them is.
_FLAG_LEVELS = 3
# "Repeated often": a count has a thin tail of rare values, and a code does not.
_ROWS_A_LEVEL, _RAREST_SHARE = 10, 0.01
# A column that is called a month or a region may have as many values as a year has weeks.
_NAMED_CODE_LEVELS = 60
# With more values than this, such as towns, any two rows differ and the column tells nothing.
_WORD_LEVELS = 30
# Measurements in whole numbers collide. Where this many ties are due and there is none, the
# numbers were handed out; by chance that happens once in three million columns.
_DUE_TIES = 15
# Fewer rows than this may count up by chance, or on purpose in a toy example.
_COUNTER_ROWS = 10
# A counter may have lost rows, but most of its steps are still 1.
_COUNTER_STEPS = 0.6
# This many columns with the same scale of at least four steps are a questionnaire.
_RATING_COLUMNS = 4
# This many columns that differ only in their number are one measurement: pixels, channels.
_FAMILY_COLUMNS = 16
# This many codes, if they are most of the table, are its data: words in texts, goods in baskets.
_CROWD_COLUMNS = 30
# A sample this large shows at once that most columns are measurements.
SCREENED_ROWS = 1000

# These are also names of measurements (a price index, nitric oxide), so the values must agree.
_MAYBE_IDENTIFIER_NAME = re.compile(rf"^(index|idx|key|no|nr|s no|sl no|number|{THINGS})$")
_DATE_NAME = re.compile(
    r"(^| )(date|dt|datum|timestamp|datetime|epoch|joined|created|updated|signup|since|dob|born|"
    r"birthday)( |$)"
)
_CODE_NAME = re.compile(
    r"(^| )(code|type|category|class|status|region|zone|channel|group|target)$"
    r"|^(month|weekday|quarter|day of week|dayofweek)$"
)
_OUR_SCORE = re.compile(r"^(found )?silhouette( estimated)?$")


class Role(NamedTuple):
    kind: Literal["measurement", "code", "last resort", "last words", "description", "useless"]
    reason: str = ""
    levels: int = 0  # the steps of its scale, if it has one
    ends: tuple[float, float] | None = None  # the lowest and the highest step
    nominal: bool = False  # numbers that only name


MEASUREMENT = Role("measurement")
RATING = Role("measurement", "rating")
EMPTY, CONSTANT = Role("useless", "empty"), Role("useless", "constant", 1)
ROUNDED_CONSTANT = Role("useless", "constant")
IDENTIFIER = Role("useless", "identifier")
DATE = Role("description", "date")


@np.errstate(over="ignore", invalid="ignore")  # a no-data value may be the largest float
def numeric_role(name: str, values: NDArray[Any]) -> Role:
    """``values`` has no gaps; ``name`` is empty where the column had none."""
    if not len(values):
        return EMPTY
    words, seen = words_of(name), np.unique(values[some_rows(len(values), SCREENED_ROWS)])
    if _OUR_SCORE.match(words):
        return Role("useless", "a score from an earlier run")
    if is_rounding(seen) and is_rounding(values):
        return ROUNDED_CONSTANT
    # The sample only rules things out, or the order of the rows would decide.
    whole = _are_whole(seen) and _are_whole(values)
    if _are_dates(words, values):
        return DATE
    labels = whole and is_label_name(name)
    named_code = labels or (whole and bool(_CODE_NAME.search(words)))
    if labels or len(seen) <= (_NAMED_CODE_LEVELS if named_code else CODE_LEVELS):
        counts = np.unique(values, return_counts=True)[1]
        if len(counts) == 1:
            return CONSTANT
        few = labels or len(counts) <= _NAMED_CODE_LEVELS
        if (named_code and few and 2 * len(counts) <= len(values)) or _repeats_often(counts):
            reason = "flag" if len(counts) == 2 else f"code with {len(counts)} values"
            if labels:
                return Role("description", reason)
            if named_code:
                return Role("code", reason, nominal=len(counts) > 2)
            return Role("code", reason, len(counts), (float(values.min()), float(values.max())))
    if whole and _MAYBE_IDENTIFIER_NAME.match(words) and _counts_up(values):
        return Role("last resort", "identifier")  # even if it starts again in each batch
    if whole and len(seen) == min(len(values), SCREENED_ROWS) and _handed_out(words, values):
        return Role("last resort", "identifier")
    return MEASUREMENT


def _are_whole(values: NDArray[np.number]) -> bool:
    return values.dtype.kind != "f" or bool(np.all(values == np.round(values)))


def word_role(counts: Collection[int], rows: int, ordered: bool, reason: str) -> Role:
    """Of a column whose words have these ``counts``."""
    levels, filled = len(counts), sum(counts)
    if not 1 < levels <= min(_WORD_LEVELS, filled / _ROWS_A_LEVEL) or 2 * filled < rows:
        return Role("last words" if 1 < levels <= filled / 2 else "description", reason)
    return Role("code", reason, levels if ordered else 0)


def _repeats_often(counts: NDArray[np.intp]) -> bool:
    rows, levels = int(counts.sum()), len(counts)
    if levels > CODE_LEVELS or rows < _ROWS_A_LEVEL * levels:
        return False
    return levels <= _FLAG_LEVELS or counts.min() >= max(2, _RAREST_SHARE * rows)


def _are_dates(words: str, values: NDArray[Any]) -> bool:
    if not _DATE_NAME.search(words):
        return False
    # Day numbers as spreadsheets count them start at five digits; amounts vary more.
    return bool(values.min() >= 10_000 and values.max() < 3.0 * values.min())


def _handed_out(words: str, values: NDArray[Any]) -> bool:
    ordered = np.sort(values)
    steps = np.diff(ordered.astype(np.float64) if ordered.dtype.kind == "f" else ordered)
    if not steps.all():
        return False
    if _MAYBE_IDENTIFIER_NAME.match(words):
        return True
    if np.array_equal(values, ordered) or np.array_equal(values[::-1], ordered):
        # What grows from row to row, such as a population, has no ties either.
        return _counts_up(ordered)
    span = float(steps.sum(dtype=np.float64))
    return bool(len(values) ** 2 / 2 * float(steps.min()) / span >= _DUE_TIES)


def _counts_up(values: NDArray[Any]) -> bool:
    ones = values[1:] == values[:-1] + 1
    return len(values) >= _COUNTER_ROWS and bool(ones.mean() >= _COUNTER_STEPS)


def with_relatives(roles: dict[str, Role], named: bool) -> dict[str, Role]:
    """Codes that the columns around them show to be measurements after all."""
    scales = Counter(role.levels for role in roles.values() if role.levels > _FLAG_LEVELS)
    family = {name: re.sub(r"\d+", "0", name) for name in roles}
    sizes = Counter(family.values())
    codes = sum(role.kind == "code" for role in roles.values())
    crowd = codes >= _CROWD_COLUMNS and 2 * codes > len(roles)
    measured = {family[name] for name, role in roles.items() if role is MEASUREMENT}

    common = Counter(
        (r.levels, r.ends) for r in roles.values() if scales[r.levels] >= _RATING_COLUMNS
    )

    def is_rating(role: Role) -> bool:
        """Also with a step or two that nobody chose."""
        return scales[role.levels] >= _RATING_COLUMNS or any(
            max(steps - 2, _FLAG_LEVELS) <= role.levels < steps and _within(role.ends, ends)
            for steps, ends in common
        )

    def settled(name: str, role: Role) -> Role:
        related = named and family[name] in measured and sizes[family[name]] >= _FAMILY_COLUMNS
        if role.kind != "code":
            return role
        return MEASUREMENT if crowd or related else RATING if is_rating(role) else role

    return {name: settled(name, role) for name, role in roles.items()}


def _within(inner: tuple[float, float] | None, outer: tuple[float, float] | None) -> bool:
    if inner is None or outer is None:  # scales in words have no numbers
        return inner is outer
    return outer[0] <= inner[0] and inner[1] <= outer[1]
