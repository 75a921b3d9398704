"""Reads how much each row counts: a number of cases, or a survey weight."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clustergrade.inputs.arrays.blocks import dense
from clustergrade.inputs.arrays.matrix import on_host
from clustergrade.inputs.features.to_matrix import count_gaps, gather
from clustergrade.inputs.tables.label_source import in_row_order
from clustergrade.inputs.tables.table import Table
from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.typing import Doubles


class RowWeights(NamedTuple):
    values: Doubles  # for every row of the table; 0 where there is none
    columns: list[str]  # those that hold them


def read_weights(table: Table, weight: object) -> RowWeights:
    """``weight`` is a column's name or position, or a sequence."""
    if table.obs is not None and isinstance(weight, str):
        weight = table.annotation(weight)
    if isinstance(weight, str | int | np.integer) and not isinstance(weight, bool):
        name = table.column_name(weight if isinstance(weight, str) else int(weight))
        values, names = _from_column(table, name), [name]
    else:
        values = _from_sequence(table, weight)
        names = [
            name
            for name, column in table.columns.items()
            if column.numbers is not None and np.array_equal(column.floats(), values, True)
        ]
    for row in np.flatnonzero((values < 0) | np.isinf(values))[:1]:
        raise ValueError(
            f"Weights must be finite and not negative, but {table.where(int(row))} has "
            f"{values[row]:g}."
        )
    return RowWeights(np.nan_to_num(values), names)


def _from_column(table: Table, name: str) -> Doubles:
    if table.columns and table.columns[name].numbers is None:
        raise ValueError(f"The weight column {quoted(name)} does not hold numbers.")
    count_gaps(table, [name])  # refuses slips
    return dense(gather(table, [name], np.ones(table.rows, bool))).astype(np.float64).ravel()


def _from_sequence(table: Table, weight: object) -> Doubles:
    if isinstance(weight, pd.Series):
        weight = in_row_order(table, weight, "weight")
    try:
        given = weight.astype(float) if isinstance(weight, pd.Series) else on_host(weight)
        values = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError("weight must be a column's name or a sequence of numbers.") from error
    if values.shape != (table.rows,):
        raise ValueError(
            f"weight needs one number for each of the {table.rows:,} rows, but has the shape "
            f"{values.shape}."
        )
    return values
