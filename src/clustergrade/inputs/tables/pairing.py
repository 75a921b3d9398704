"""Pairs labels with rows: by a key, by position where nothing speaks against it, or not at all."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clustergrade.inputs.arrays.labels import are_out_of_step, is_counter
from clustergrade.inputs.tables.column import Column, Notation, series_column
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import folded, is_identifier_name, listed
from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.typing import Integers

# What pandas and R call row numbers once they are a column.
_ROW_NUMBERS = re.compile(r"index|level_\d|row|\.\.\.1")
# Programs respell a key: 0001 as 1, 1 as 1.0, a day as its midnight, +44 as '+44.
_RESPELLINGS = ((r"( 00:00:00(\.0+)?|\.0+)$|^'", ""), (r"^0+([0-9]+)$", r"\1"))
_ROWS_DIFFER = "their indexes differ, and a row number is no key"


@dataclass
class _Key:
    """A column or a level of the index, which may or may not prove to pair the rows."""

    name: str  # empty if it has none
    column: Column
    identifies: bool  # by its name, or by being the index

    @cached_property
    def plain_name(self) -> str:
        return re.sub(r"[\W_]", "", folded(self.name))

    @cached_property
    def numeric(self) -> bool:
        return self.column.numbers is not None and not self.column.fault

    @cached_property
    def whole(self) -> Integers | None:
        numbers = self.column.numbers
        if numbers is None or not self.numeric or numbers.dtype.kind != "f":
            return numbers if self.numeric else None
        numbers = np.nan_to_num(numbers)
        exact = np.array_equal(numbers, np.round(numbers.clip(-(2.0**53), 2.0**53)))
        return numbers.astype(np.int64) if exact else None

    @cached_property
    def values(self) -> "pd.Index[str]":
        """As text, which compares across types. An empty cell is missing."""
        if self.whole is not None and self.column.kind != "zero-padded":
            text = pa.array(self.whole, mask=self.column.gaps).cast(pa.large_string())
        else:
            text = pc.utf8_trim_whitespace(self.column.text().cast(pa.large_string()))
        values = pd.Index(pd.arrays.ArrowExtensionArray(text))
        return values.where(values.fillna("") != "")

    @cached_property
    def respelled(self) -> "pd.Index[str]":
        text = pc.utf8_lower(pc.utf8_normalize(pa.array(self.values.array), "NFKC"))
        for pattern, replacement in _RESPELLINGS:
            text = pc.replace_substring_regex(text, pattern, replacement)
        return pd.Index(pd.arrays.ArrowExtensionArray(text))

    @cached_property
    def tells_rows_apart(self) -> bool:
        if self.identifies or (self.numeric and self.whole is None):
            return self.identifies
        return 2 * self.values.nunique() > len(self.values)

    @cached_property
    def counts_rows(self) -> bool:
        return self.whole is not None and is_counter(self.whole)


@dataclass
class _Link:
    """A column of the data and one of the labels, with a number for each value; -1 if missing."""

    ours: _Key
    theirs: _Key

    @cached_property
    def codes(self) -> tuple[Integers, Integers]:
        exact = _codes(self.ours.values, self.theirs.values)
        if _shared(*exact) == 1:
            return exact
        loose = _codes(self.ours.respelled, self.theirs.respelled)
        merges = any(
            len(np.unique(a)) < len(np.unique(b)) for a, b in zip(loose, exact, strict=True)
        )
        return exact if merges else loose

    @property
    def name(self) -> str:
        return self.theirs.name or self.ours.name or "index"

    @property
    def same_name(self) -> bool:
        return self.ours.plain_name == self.theirs.plain_name != ""

    @cached_property
    def is_key(self) -> bool:
        ours, theirs = self.ours, self.theirs
        if not self.same_name and (ours.numeric or theirs.numeric):
            # Unrelated numbers overlap easily, so the names must fit: id and customer_id.
            short, long = sorted((ours.plain_name, theirs.plain_name), key=len)
            fit = short and long.endswith(short) and ours.identifies and theirs.identifies
            return bool(fit) and not theirs.counts_rows and _shared(*self.codes) > 0.5
        if not (theirs.tells_rows_apart and ours.tells_rows_apart):
            return False
        if self.same_name and (ours.identifies or theirs.identifies or not theirs.numeric):
            return True
        if theirs.numeric and not (ours.values.is_unique and theirs.values.is_unique):
            return False  # an amount, which rows may share by chance
        return _shared(*self.codes) > 0.5


def pair(
    table: Table, other: Table, column: str, labels: Callable[[], Integers]
) -> tuple[Integers, str] | None:
    """Each row's place in ``other`` (-1 for none) and the key's name; None means by position.

    ``labels`` gives a number for each label in ``other``'s ``column``.
    """
    theirs = list(_columns(other, column))
    ours = list(_columns(table)) if theirs else []
    by_name = {each.plain_name: each for each in ours if each.plain_name}
    namesakes = [_Link(by_name[t.plain_name], t) for t in theirs if t.plain_name in by_name]
    keys = [link for link in namesakes if link.is_key]
    strangers = []
    if all(link.theirs.counts_rows or not link.theirs.values.is_unique for link in keys):
        named = [[c for c in side if c.identifies or not c.numeric] for side in (ours, theirs)]
        strangers = [_Link(o, t) for o in named[0] for t in named[1]]
        strangers = [link for link in strangers if not link.same_name]
        keys += [link for link in strangers if link.is_key]
    if keys:
        return _by_key(keys, namesakes, labels())
    if table.rows - table.totals <= other.rows <= table.rows:
        _check_position(table, theirs, namesakes, strangers)
    return None


def _columns(table: Table, labels: str | None = None) -> Iterator[_Key]:
    index = table.index
    if index is not None and (any(index.names) or not index.equals(pd.RangeIndex(table.rows))):
        for level, name in enumerate(index.names):
            values = pd.Series(np.asarray(index.get_level_values(level)))
            yield _Key(_own_name(str(name or "")), series_column(values, Notation()), True)
    for name, column in table.columns.items():
        if name == labels:
            continue
        if table.is_saved_index(name) or not _own_name(name):
            yield _Key("", column, True)
        elif table.header is None:
            yield _Key("", column, labels is not None and name == table.names[0])
        else:
            yield _Key(name, column, is_identifier_name(name))


def _own_name(name: str) -> str:
    return "" if _ROW_NUMBERS.fullmatch(folded(name)) else name


def _codes(ours: "pd.Index[str]", theirs: "pd.Index[str]") -> tuple[Integers, Integers]:
    codes = ours.append(theirs).factorize()[0]
    return codes[: len(ours)], codes[len(ours) :]


def _shared(ours: Integers, theirs: Integers) -> float:
    """The share of one side's values that the other has too, for the side where it is larger."""
    ours, theirs = ours[ours >= 0], theirs[theirs >= 0]
    if not (len(ours) and len(theirs)):
        return 0.0
    return float(max(np.isin(ours, theirs).mean(), np.isin(theirs, ours).mean()))


def _by_key(keys: list[_Link], namesakes: list[_Link], labels: Integers) -> tuple[Integers, str]:
    # A column that merely counts the rows may have been numbered afresh.
    keys.sort(key=lambda k: (k.theirs.counts_rows, -_shared(*k.codes), not k.theirs.identifies))
    unique = [key for key in keys if key.theirs.values.dropna().is_unique]
    # Where no column will do alone, several may: a customer and a month.
    others = (n for n in namesakes if n.theirs.whole is not None or not n.theirs.numeric)
    links = unique[:1] or [*keys, *(n for n in others if not n.is_key and _shared(*n.codes) == 1)]
    name = listed([link.name for link in links])
    both = np.column_stack([np.concatenate(link.codes) for link in links])
    codes = both[:, 0]
    if len(links) > 1:
        codes = np.unique(both + 1, axis=0, return_inverse=True)[1].ravel()
        codes[both[:, 0] < 0] = -1
    ours, theirs = np.split(codes, [len(codes) - len(labels)])
    if np.array_equal(ours, theirs):
        return np.arange(len(ours)), name
    place = np.full(codes.max() + 2, -1)
    place[theirs] = np.arange(len(theirs))
    place[-1] = -1
    clashes = np.isin(theirs, ours) & (theirs >= 0) & (labels != labels[place[theirs]])
    if clashes.any():
        value = quoted(links[0].theirs.values[int(clashes.argmax())])
        raise ValueError(
            f"The labels cannot be matched to rows by {name}: {value} is repeated, with different "
            "labels. Make it unique, or give the labels in the order of the rows."
        )
    if (place[ours] < 0).all():
        raise ValueError(f"No value of {name} beside the labels occurs in the data.")
    return place[ours], name


def _check_position(
    table: Table, theirs: list[_Key], namesakes: list[_Link], strangers: list[_Link]
) -> None:
    for link in namesakes:
        if _is_reordered(link):
            raise _refusal(f"{quoted(link.name)} has the same values in another order")
    for link in strangers:
        ours, other = link.ours, link.theirs
        if not (ours.identifies and other.identifies):
            continue
        if not (ours.numeric or other.numeric):
            raise _refusal(f"most values of {quoted(link.name)} differ between the two")
        if ours.whole is not None and other.whole is not None:
            # Row numbers and an ID say something of each other only if they are the same numbers.
            comparable = not (ours.name or other.name) or (
                _shared(*link.codes) > 0.5 and bool(other.name or not other.counts_rows)
            )
            if comparable and are_out_of_step(pd.Index(ours.whole), pd.Index(other.whole)):
                raise _refusal(_ROWS_DIFFER)
    numbered = any(not link.ours.name and link.ours.whole is not None for link in strangers)
    # An array is cut and shuffled together with a Series, and cannot show it.
    if not numbered and (table.matrix is None or table.index is not None or table.source):
        for other in theirs:
            numbers = other.whole if other.identifies and not other.name else None
            if numbers is not None and are_out_of_step(
                pd.RangeIndex(table.rows), pd.Index(numbers)
            ):
                raise _refusal(_ROWS_DIFFER)


def _is_reordered(link: _Link) -> bool:
    if link.ours.numeric and link.theirs.numeric:
        ours, theirs = link.ours.column.floats(), link.theirs.column.floats()
    else:
        ours, theirs = (codes.astype(np.float64) for codes in link.codes)
    if len(ours) != len(theirs):
        return False
    # Other programs keep fewer digits than a float has.
    with np.errstate(all="ignore"):
        moved = ~np.isclose(ours, theirs, rtol=1e-6, atol=0, equal_nan=True)
        alike = np.allclose(np.sort(ours), np.sort(theirs), rtol=1e-6, atol=0, equal_nan=True)
    return bool(alike and moved.any())


def _refusal(cause: str) -> ValueError:
    return ValueError(
        f"The labels may not be in the order of the rows: {cause}. Give both an ID of the same "
        "name to pair them by it, or give the labels alone (labels.to_numpy()) to pair by position."
    )
