"""The role of every column of a table or an array, before the user's own choices."""

from collections.abc import Sequence

import numpy as np

from clustergrade.inputs.arrays.blocks import blocks, dense, sample
from clustergrade.inputs.arrays.rounding import is_rounding
from clustergrade.inputs.features import role_rules
from clustergrade.inputs.features.categories import category_of, level_counts
from clustergrade.inputs.features.role_rules import Role
from clustergrade.inputs.tables.column import Column
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.names import is_identifier_name, is_label_name, is_outcome_name
from clustergrade.inputs.text.patterns import is_missing
from clustergrade.inputs.text.privacy import is_personal

# Filling or setting aside more than half of the rows would say more than the column does.
_MOST_GAPS = 0.5
# An array with more few-valued columns than this holds counts or pixels, not a few codes.
_MOST_ARRAY_CODES = 8


def column_roles(table: Table, names: Sequence[str]) -> dict[str, Role]:
    rows = table.rows - table.totals
    found = {name: _column_role(table, name, table.columns[name], rows) for name in names}
    for name, role in found.items():
        if role.kind == "code" and is_outcome_name(name):
            found[name] = Role("description", "named like an outcome")
    for vectors in table.vectors.values():
        for name in filter(found.__contains__, vectors.names):
            if found[name] not in (
                role_rules.CONSTANT,
                role_rules.ROUNDED_CONSTANT,
                role_rules.EMPTY,
            ):
                found[name] = role_rules.MEASUREMENT
    return role_rules.with_relatives(found, named=table.header is not None)


def is_name_of_rows(table: Table, name: str) -> bool:
    return table.is_saved_index(name) or is_identifier_name(table.given_name(name))


def _column_role(table: Table, name: str, column: Column, rows: int) -> Role:
    if table.is_saved_index(name):
        return Role("useless", "saved index")
    if is_identifier_name(table.given_name(name)):
        return role_rules.IDENTIFIER
    if column.numbers is None:
        return _text_role(table.given_name(name), column, rows)
    if column.kind == "zero-padded":
        return Role("description", "code with leading zeros")
    values = column.numbers[:rows]
    values = values if column.gaps is None else values[~column.gaps[:rows]]
    if 0 < len(values) < (1 - _MOST_GAPS) * rows and not table.fault(name):
        return Role("last resort", "mostly empty")
    role = role_rules.numeric_role(table.given_name(name), values)
    if column.kind == "flag" and role is role_rules.MEASUREMENT:
        return Role("code", "flag", 2)
    # A slip may be all that makes a column look like a code, so it is reported, not skipped.
    return role_rules.MEASUREMENT if table.fault(name) and role.kind != "last resort" else role


def _text_role(name: str, column: Column, rows: int) -> Role:
    if column.kind == "date":
        return role_rules.DATE
    levels = column.text()[:rows].unique()
    if len(levels) <= role_rules.CODE_LEVELS and all(map(is_missing, levels.to_pylist())):
        return role_rules.EMPTY
    if len(levels) == rows:
        return Role("useless", "text identifier")
    if is_label_name(name) or (counts := level_counts(column, rows)) is None:
        return Role("description", column.kind)
    if is_personal(name, list(counts)):  # a saved model would list them
        return Role("description", column.kind)
    return role_rules.word_role(
        counts.values(), rows, category_of(column, counts).ordered, column.kind
    )


def array_roles(table: Table, names: Sequence[str]) -> dict[str, Role]:
    """For ``find``, which standardises: there a row counter or a flag would split the data."""
    matrix = table.matrix
    seen = np.sort(sample(matrix, role_rules.SCREENED_ROWS), axis=0)
    real = seen == seen
    levels = 1 + np.count_nonzero((seen[1:] != seen[:-1]) & real[1:], axis=0)
    whole = np.all(seen == np.round(seen), axis=0) if seen.dtype.kind == "f" else True
    suspects = np.flatnonzero((levels <= role_rules.CODE_LEVELS) | (whole & (levels == len(seen))))
    found = dict.fromkeys(names, role_rules.MEASUREMENT)
    for j in range(len(table.names) if seen.dtype.kind == "f" else 0):
        if table.names[j] in found and is_rounding(seen[real[:, j], j]):
            column = dense(matrix[:, j : j + 1]).ravel()
            if is_rounding(column[column == column]):
                found[table.names[j]] = role_rules.ROUNDED_CONSTANT
    if len(suspects) > _MOST_ARRAY_CODES:
        return found | _constant_roles(table, found)
    if len(suspects):
        values = np.concatenate([block[:, suspects] for _, block in blocks(matrix)])
        for j, column in zip(suspects.tolist(), values.T, strict=True):
            if table.names[j] in found:
                column = column[column == column] if column.dtype.kind == "f" else column + 0
                found[table.names[j]] = role_rules.numeric_role("", column)
    return role_rules.with_relatives(found, named=True)


def _constant_roles(table: Table, names: dict[str, Role]) -> dict[str, Role]:
    ends = [(np.fmin.reduce(block), np.fmax.reduce(block)) for _, block in blocks(table.matrix)]
    low, high = np.fmin.reduce([end[0] for end in ends]), np.fmax.reduce([end[1] for end in ends])
    return {
        table.names[j]: role_rules.CONSTANT if low[j] == high[j] else role_rules.EMPTY
        for j in np.flatnonzero(~(low < high))
        if table.names[j] in names
    }
