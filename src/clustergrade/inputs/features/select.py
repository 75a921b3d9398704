"""Chooses the columns and rows that form the clusters, and says why the rest do not."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from clustergrade.inputs.arrays.labels import Labels
from clustergrade.inputs.arrays.matrix import is_sparse
from clustergrade.inputs.features.label_copies import copies_of
from clustergrade.inputs.features.metric_needs import (
    coordinates,
    distance_matrix_notes,
    in_radians,
    undefined_rows,
)
from clustergrade.inputs.features.new_rows import Schema
from clustergrade.inputs.features.redundancy import redundancy_notes
from clustergrade.inputs.features.role_rules import CONSTANT, MEASUREMENT, Role
from clustergrade.inputs.features.roles import array_roles, column_roles, is_name_of_rows
from clustergrade.inputs.features.to_matrix import (
    bad_cell,
    count_gaps,
    find_origins,
    from_origins,
    gather,
)
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import find_name, listed
from clustergrade.inputs.text.patterns import is_word, quoted
from clustergrade.utils.typing import Mask, Matrix

Names = str | int | Iterable[str | int] | None
_FOR_CODES = ("hamming", "jaccard", "dice", "rogerstanimoto", "russellrao", "sokalsneath", "yule")
# These depend on differences alone, so a column's origin may move.
_OF_DIFFERENCES = (
    *("euclidean", "sqeuclidean", "l2", "cityblock", "manhattan", "l1", "chebyshev", "minkowski"),
    *("seuclidean", "mahalanobis", "nan_euclidean", "hamming", "matching"),
)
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


def choose_columns(
    table: Table,
    *,
    use: Names = None,
    skip: Names = None,
    label_columns: Iterable[object] = (),
    metric: object = "euclidean",
    unlabelled: Mask | None = None,
    fill: bool = False,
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
    roles = _overruled(table, use, skip, label_columns, precomputed)
    open_names = [name for name in table.names if name not in roles]
    roles |= _automatic(table, open_names, metric, fill)
    used = _used(table, roles)
    used = (coordinates(used) or used) if metric == "haversine" and len(used) == 2 else used
    chosen = set(used)
    skipped = {name: roles[name] for name in table.names if name not in chosen}
    kept, set_aside = _rows(table, used, unlabelled, fill, metric)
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
        notes += redundancy_notes(matrix, used) if isinstance(matrix, np.ndarray) else []
    return FeatureSelection(
        used,
        {name: role.reason for name, role in skipped.items()},
        [name for name, role in skipped.items() if role.kind in ("code", "description")],
        notes,
        kept,
        {reason: int(rows.sum()) for reason, rows in set_aside.items()},
        matrix,
        precomputed,
        Schema(used, table.names, table.header is not None, origins),
        given,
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
) -> dict[str, Role]:
    roles: dict[str, Role] = {}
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
                roles |= dict.fromkeys(copies_of(spec, table), _LABELS)
        elif isinstance(spec, int) or (isinstance(spec, str) and find_name(spec, table.names)):
            named.append(table.column_name(spec))
    roles |= dict.fromkeys(wanted, MEASUREMENT)
    roles |= dict.fromkeys(
        _resolved(table, skip, skipping=True), Role("useless", "skipped on request")
    )
    roles |= dict.fromkeys(named, _LABELS)
    for name in wanted:
        if roles[name] is MEASUREMENT and table.columns and table.columns[name].numbers is None:
            cells = table.columns[name].text()
            row = next((i for i, cell in enumerate(cells) if is_word(cell.as_py())), None)
            if row is None:
                raise ValueError(f"Column {quoted(name)} is a category. Convert it to numbers.")
            raise bad_cell(table, name, row, "is not a number, and only numbers form clusters")
    return roles


def _automatic(table: Table, names: list[str], metric: object, fill: bool) -> dict[str, Role]:
    if table.matrix is not None:
        # An array is what its owner means to cluster, unless we are about to rescale it.
        if names and fill and metric == "euclidean" and not is_sparse(table.matrix):
            return array_roles(table, names)
        return dict.fromkeys(names, MEASUREMENT)
    roles = column_roles(table, names)
    if metric in _FOR_CODES:
        roles |= {name: MEASUREMENT for name, role in roles.items() if role.kind == "code"}
    if metric == "haversine":
        numeric = [name for name in names if table.columns[name].numbers is not None]
        if places := coordinates(numeric):
            unused = Role("description", "not a coordinate")
            roles |= {name: unused for name, role in roles.items() if role is MEASUREMENT}
            roles |= dict.fromkeys(places, MEASUREMENT)
    if metric == "precomputed":
        numeric = [name for name in names if table.columns[name].numbers is not None]
        if len(numeric) > table.rows:
            numeric = [name for name in numeric if not is_name_of_rows(table, name)]
        roles |= dict.fromkeys(numeric, MEASUREMENT)
    return roles


def _used(table: Table, roles: dict[str, Role]) -> list[str]:
    """Measurements; where there are none, codes; failing those, counters and gappy columns."""
    for kind in ("measurement", "code", "last resort"):
        if used := [name for name in table.names if roles[name].kind == kind]:
            return used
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
    table: Table, used: list[str], unlabelled: Mask | None, fill: bool, metric: object
) -> tuple[Mask, dict[str, Mask]]:
    gaps = count_gaps(table, used, everywhere=fill)
    lenient = (fill and not is_sparse(table.matrix)) or metric == "nan_euclidean"
    totals = np.zeros(table.rows, dtype=bool)
    totals[-1] = table.totals
    reasons = {"totals, no label" if _ends_unlabelled(unlabelled) else "totals": totals}
    if unlabelled is not None:
        reasons["no label"] = unlabelled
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
