"""Chooses the columns and rows that form the clusters, and says why the rest do not."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clustergrade.inputs.arrays.labels import Labels
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.features.categories import (
    MOST_LEVELS,
    Category,
    category_of,
    level_counts,
    with_codes,
)
from clustergrade.inputs.features.label_copies import copies_of
from clustergrade.inputs.features.metric_needs import (
    coordinates,
    distance_matrix_notes,
    in_radians,
    undefined_rows,
)
from clustergrade.inputs.features.new_rows import Schema
from clustergrade.inputs.features.redundancy import redundancy_notes
from clustergrade.inputs.features.role_rules import CONSTANT, MEASUREMENT, RATING, Role
from clustergrade.inputs.features.roles import array_roles, column_roles, is_name_of_rows
from clustergrade.inputs.features.texts import read_texts
from clustergrade.inputs.features.to_matrix import (
    count_gaps,
    find_origins,
    from_origins,
    gather,
)
from clustergrade.inputs.features.weights import read_weights
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import find_name, listed
from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.typing import Doubles, Mask, Matrix

Names = str | int | Iterable[str | int] | None
_FOR_CODES = ("hamming", "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
# These depend on differences alone, so a column's origin may move.
_OF_DIFFERENCES = (
    *("euclidean", "sqeuclidean", "l2", "cityblock", "manhattan", "l1", "chebyshev", "minkowski"),
    *("seuclidean", "mahalanobis", "nan_euclidean", "hamming", "matching"),
)
# These take the codes of words as they are, and any number of columns of them.
FOR_WORDS = ("hamming", "matching", "gower")
_KEEPING_GAPS = ("nan_euclidean", "gower")
_DESCRIPTIVE = ("code", "last words", "description")
_LABELS = Role("useless", "labels")


@dataclass(frozen=True)
class FeatureSelection:
    used: list[str]
    skipped: dict[str, str]  # name -> reason
    descriptive: list[str]  # skipped, but fit to describe segments
    notes: list[str]
    kept: Mask  # over the table's rows
    set_aside: dict[str, int]  # reason -> rows
    matrix: Matrix  # kept rows by used columns, as the metric takes them
    precomputed: bool
    schema: Schema
    given: Matrix  # ``matrix`` in the table's own units; usually the same object
    categorical: list[str]  # the used flags, words, codes and ratings
    weights: Doubles | None  # of the kept rows
    text: str | None  # the column that may be quoted
    texts: "pa.Array | None"  # its cells in the kept rows

    @property
    def nominal(self) -> Mask:
        """Which used columns hold codes whose order means nothing."""
        unordered = {name for name, each in self.schema.categories.items() if not each.ordered}
        return np.array([name in unordered for name in self.used])


def choose_columns(
    table: Table,
    *,
    use: Names = None,
    skip: Names = None,
    label_columns: Iterable[object] = (),
    metric: object = "euclidean",
    unlabelled: Mask | None = None,
    fill: bool = False,
    weight: object = None,
    text: object = None,
) -> FeatureSelection:
    """With ``fill``, a row that lacks some values is kept, with NaN, for ``find`` to fill.

    ``label_columns`` has the labels' columns by name, and ``Labels`` whose copies are skipped.

    >>> from clustergrade.inputs.tables.table import load_table
    >>> table = load_table({"id": [7, 8, 9], "spend": [1.5, None, 4], "city": ["A", "B", "A"]})
    >>> columns = choose_columns(table)
    >>> columns.used, columns.skipped, columns.set_aside
    (['spend'], {'id': 'identifier', 'city': 'text'}, {'missing values': 1})
    """
    precomputed = metric == "precomputed"
    weights = None if weight is None else read_weights(table, weight)
    roles, suspects = _overruled(table, use, skip, label_columns, precomputed)
    roles |= dict.fromkeys(weights.columns if weights else (), Role("useless", "weights"))
    texts = None if text is None else read_texts(table, text)
    roles |= dict.fromkeys(texts.columns if texts else (), Role("useless", "the rows' text"))
    asked = [name for name, role in roles.items() if role is MEASUREMENT]
    open_names = [name for name in table.names if name not in roles]
    roles |= _automatic(table, open_names, metric, fill)
    # A category may be what made the labels; anything else that matches them is their copy.
    roles |= {name: _LABELS for name in suspects & {*open_names} if roles[name].kind != "code"}
    used = _used(table, roles, metric, suspects)
    roles |= dict.fromkeys(suspects & {*open_names} - {*used}, _LABELS)
    own_roles = roles | (column_roles(table, asked) if table.columns and not precomputed else {})
    categories = _categories(table, used, roles, pool=fill and metric not in FOR_WORDS)
    categorical = [
        name
        for name in used
        if name in categories or own_roles[name].kind == "code" or own_roles[name] is RATING
    ]
    table = with_codes(table, categories)
    used = (coordinates(used) or used) if metric == "haversine" and len(used) == 2 else used
    chosen = set(used)
    skipped = {name: roles[name] for name in table.names if name not in chosen}
    kept, set_aside = _rows(table, used, unlabelled, weights and weights.values, fill, metric)
    matrix = gather(table, used, kept)
    if undefined := undefined_rows(matrix, metric):
        rows = set_aside[undefined[0]] = kept.copy()
        rows[kept] = undefined[1]
        kept = _left(kept & ~rows, set_aside)
        matrix = gather(table, used, kept)
    if precomputed and not kept.all() and len(used) == table.rows:
        matrix = matrix[:, np.flatnonzero(kept)]
    notes = [_set_aside_note(table, reason, rows) for reason, rows in set_aside.items()]
    notes += [
        f"{quoted(n)}: {note}" for n in used if table.columns and (note := table.columns[n].note)
    ]
    given, origins = matrix, {}
    if metric in _OF_DIFFERENCES and table.columns and matrix.dtype.kind == "f":
        origins = find_origins(table, used, kept)
        matrix = from_origins(given, table, used, kept, origins)
    if metric == "haversine" and len(used) == 2:
        matrix, note = in_radians(given, used)
        notes.append(note)
    elif not precomputed:
        notes += distance_matrix_notes(matrix, kept)
        if isinstance(matrix, np.ndarray):
            places = [j for j, name in enumerate(used) if name not in categories]
            numbers = matrix[:, places] if categories else matrix
            notes += redundancy_notes(numbers, [used[j] for j in places])
    return FeatureSelection(
        used,
        {name: role.reason for name, role in skipped.items()},
        [name for name, role in skipped.items() if role.kind in _DESCRIPTIVE],
        notes,
        kept,
        {reason: int(rows.sum()) for reason, rows in set_aside.items()},
        matrix,
        precomputed,
        Schema(used, table.names, table.header is not None, origins, categories),
        given,
        categorical,
        weights.values[kept] if weights else None,
        texts.name if texts else None,
        texts.cells.filter(pa.array(kept)) if texts else None,
    )


def _resolved(table: Table, given: Names, skipping: bool = False) -> list[str]:
    if given is None:
        return []
    wanted = [given] if isinstance(given, str | int) else list(given)
    # The index is never used, so there is no harm in naming it.
    index = () if table.index is None else table.index.names
    known, names = {*table.names, *table.vectors, *(table.header or ())}, []
    for name in wanted:
        # "a,b" is two columns, unless a column has that very name.
        listing = isinstance(name, str) and "," in name and not find_name(name, known)
        for part in str(name).split(",") if listing else [name]:
            if part in known or not (skipping and part in index):
                names += table.columns_called(part)
    return names


def _overruled(
    table: Table, use: Names, skip: Names, labels: Iterable[object], precomputed: bool
) -> tuple[dict[str, Role], set[str]]:
    """The roles that the call settles, and the columns that match the labels under other names."""
    roles: dict[str, Role] = {}
    suspects: set[str] = set()
    wanted = _resolved(table, use)
    for name in table.names if wanted else ():
        unwanted = Role("description", "not among those to use")
        roles[name] = (
            unwanted._replace(kind="useless") if is_name_of_rows(table, name) else unwanted
        )
    named = []
    for spec in labels:
        if isinstance(spec, Labels):
            # In a square table of distances, every column is one.
            if not precomputed or len(table.names) > table.rows:
                copies = copies_of(spec, table)
                roles |= {name: _LABELS for name, same in copies.items() if same or wanted}
                suspects |= copies.keys()
        elif isinstance(spec, int) or (isinstance(spec, str) and find_name(spec, table.names)):
            named.append(table.column_name(spec))
    roles |= dict.fromkeys(wanted, MEASUREMENT)
    roles |= dict.fromkeys(
        _resolved(table, skip, skipping=True), Role("useless", "skipped on request")
    )
    roles |= dict.fromkeys(named, _LABELS)
    return roles, suspects


def _categories(
    table: Table, used: list[str], roles: dict[str, Role], pool: bool
) -> dict[str, Category]:
    categories = {}
    for name in used if table.columns else ():
        column = table.columns[name]
        if column.numbers is None or column.kind == "flag" or roles[name].nominal:
            rows = table.rows - table.totals
            counts = None if column.kind == "date" else level_counts(column, rows)
            if not counts or len(counts) == rows > 2:
                raise ValueError(
                    f"Column {quoted(name)} holds neither numbers nor a category, whose values "
                    f"repeat and are at most {MOST_LEVELS}. Convert it, or skip it."
                )
            categories[name] = category_of(column, counts, pool)
    return categories


def _automatic(table: Table, names: list[str], metric: object, fill: bool) -> dict[str, Role]:
    if table.matrix is not None:
        # An array is what its owner means to cluster, unless we are about to rescale it.
        if names and fill and metric == "euclidean" and not is_sparse(table.matrix):
            return array_roles(table, names)
        return dict.fromkeys(names, MEASUREMENT)
    roles = column_roles(table, names)
    if metric == "haversine":
        numeric = [name for name in names if table.columns[name].numbers is not None]
        if places := coordinates(numeric):
            unused = Role("description", "not a coordinate")
            roles |= {name: unused for name, role in roles.items() if role.kind == "measurement"}
            roles |= dict.fromkeys(places, MEASUREMENT)
    if metric == "precomputed":
        numeric = [name for name in names if table.columns[name].numbers is not None]
        if len(numeric) > table.rows:
            numeric = [name for name in numeric if not is_name_of_rows(table, name)]
        roles |= dict.fromkeys(numeric, MEASUREMENT)
    return roles


def _used(table: Table, roles: dict[str, Role], metric: object, suspects: set[str]) -> list[str]:
    """Measurements, with the categories if those are more or the metric is made for them.
    Failing both, counters and gappy columns, and then the words of a tiny table.
    """
    kinds = {name: roles[name].kind for name in table.names}
    measured = {name for name, kind in kinds.items() if kind == "measurement"}
    codes = {name for name, kind in kinds.items() if kind == "code"}
    # A labeling is saved once, so a lone match is its copy unless many categories stand by it.
    if len(codes & suspects) == 1 and len(codes) < 3:
        codes -= suspects
    if metric not in (*_OF_DIFFERENCES, *FOR_WORDS) and table.columns:
        codes = {name for name in codes if table.columns[name].numbers is not None}
    most = len(codes) > len(measured) and (metric in _OF_DIFFERENCES or not measured)
    chosen = measured | codes if most or metric in (*_FOR_CODES, *FOR_WORDS) else measured
    words = {name for name, kind in kinds.items() if kind == "last words"}
    chosen = chosen | words if metric in FOR_WORDS else chosen
    if chosen := chosen or {name for name in kinds if kinds[name] == "last resort"} or words:
        return [name for name in table.names if name in chosen]
    reasons = [f"{name} ({roles[name].reason})" for name in table.names]
    data = [name for name in table.names if roles[name] is not _LABELS]
    constant = bool(data) and all(roles[name] is CONSTANT for name in data)
    start = (
        "All rows are identical, so no" if constant and not count_gaps(table, data).any() else "No"
    )
    raise ValueError(
        f"{start} column of numbers is left to cluster on. Skipped: {listed(reasons)}."
    )


def _rows(
    table: Table,
    used: list[str],
    unlabelled: Mask | None,
    weights: Doubles | None,
    fill: bool,
    metric: object,
) -> tuple[Mask, dict[str, Mask]]:
    gaps = count_gaps(table, used, everywhere=fill)
    lenient = (fill and not is_sparse(table.matrix)) or metric in _KEEPING_GAPS
    totals = np.zeros(table.rows, dtype=bool)
    totals[-1] = table.totals
    reasons = {"totals, no label" if _ends_unlabelled(unlabelled) else "totals": totals}
    if unlabelled is not None:
        reasons["no label"] = unlabelled
    if weights is not None:
        reasons["no weight"] = weights == 0
    if metric != "precomputed":
        reasons["no values" if lenient else "missing values"] = gaps >= (
            len(used) if lenient else 1
        )
    kept, set_aside = np.ones(table.rows, dtype=bool), {}
    for reason, rows in reasons.items():
        if (rows := rows & kept).any():
            set_aside[reason] = rows
            kept &= ~rows
    return _left(kept, set_aside), set_aside


def _left(kept: Mask, set_aside: dict[str, Mask]) -> Mask:
    if not kept.any():
        counts = ", ".join(f"{rows.sum():,} for {reason}" for reason, rows in set_aside.items())
        raise ValueError(f"No row is left: set aside were {counts}.")
    return kept


def _ends_unlabelled(unlabelled: Mask | None) -> bool:
    return unlabelled is not None and bool(unlabelled[-1])


def _set_aside_note(table: Table, reason: str, rows: Mask) -> str:
    count, first = int(rows.sum()), table.where(int(np.argmax(rows)))
    if count == 1:
        return f"Set aside 1 row ({reason}): {first}."
    return f"Set aside {count:,} rows ({reason}); the first is {first}."
