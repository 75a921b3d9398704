"""Which columns a profile speaks of, and whether as numbers or by their values."""

import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.features.role_rules import MEASUREMENT, numeric_role
from clustergrade.inputs.features.select import FeatureSelection
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import words_of
from clustergrade.inputs.text.privacy import is_personal_header
from clustergrade.utils.typing import Doubles

# More columns than this, beside those that were clustered on, are not read.
_MOST_DESCRIPTIVE = 50
# So many columns that differ only by a running number are the axes of an embedding, or pixels.
# It takes more where the names are the user's own: those may be hours, or the days of a month.
_LEAST_ANONYMOUS, _LEAST_ANONYMOUS_NAMED = 16, 32
_NUMBERED = re.compile(r"(.*?)(\d{1,9})(\W*)")
# Ages, rates and scores do not add up: nobody holds a share of the total age.
_NO_AMOUNT = re.compile(
    r"\b(?:ages?|years?|birth|recency|tenure|since|score|rating|rank|rate|ratio|share|percent\w*|"
    r"pct|index|mean|average|avg|median|lat|latitude|lon|longitude)\b"
)


class Subjects(NamedTuple):
    """``categories`` were clustered on. The ``other_`` columns only describe."""

    categories: list[str]
    other_categories: list[str]
    other_numbers: dict[str, Doubles]  # on the kept rows


def subjects(table: Table, columns: FeatureSelection) -> Subjects:
    descriptive, numbers = columns.descriptive[:_MOST_DESCRIPTIVE], {}
    for name in descriptive:
        if not is_personal_header(name) and (values := _numbers(table, name)) is not None:
            values = values[columns.kept]
            if numeric_role(name, values[~np.isnan(values)]) is MEASUREMENT:
                numbers[name] = values
    # A rating in numbers has a median worth giving; a flag, of two values, has none.
    categories = [
        name
        for name in columns.categorical
        if name in columns.schema.categories or _is_flag(_numbers(table, name))
    ]
    return Subjects(
        categories,
        [name for name in descriptive if name not in numbers],
        numbers,
    )


def anonymous(columns: FeatureSelection) -> set[str]:
    """The used columns of which it tells nobody anything that they are high or low."""
    if is_sparse(columns.given):  # its columns are terms or items, which can be looked up
        return set()
    named, categorical = columns.schema.named, set(columns.categorical)
    series: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for name in columns.used:
        if (parts := _NUMBERED.fullmatch(name)) and not (named and name in categorical):
            series[parts[1], parts[3]][name] = int(parts[2])
    return {
        name
        for numbers in series.values()
        if len(numbers) >= (_LEAST_ANONYMOUS_NAMED if named else _LEAST_ANONYMOUS)
        # Markers such as CD4 and CD127 share a stem too, but leave most numbers out.
        and max(numbers.values()) - min(numbers.values()) < 2 * len(numbers)
        for name in numbers
    }


def _is_flag(values: Doubles | None) -> bool:
    return values is not None and len(np.unique(values[~np.isnan(values)])) <= 2


def _numbers(table: Table, name: str) -> Doubles | None:
    if table.matrix is not None:
        j = table.names.index(name)
        return np.asarray(dense(table.matrix[:, j : j + 1]).ravel(), np.float64)
    return table.columns[name].floats() if table.columns[name].kind == "number" else None


def is_amount(name: str) -> bool:
    """
    >>> is_amount("TotalCharges"), is_amount("customer_age")
    (True, False)
    """
    return not _NO_AMOUNT.search(words_of(name))
