"""Every kind of data frame as a pandas one, with its types intact."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa


def as_frame(data: Any) -> pd.DataFrame | None:
    """None if the data has no named columns."""
    if isinstance(data, pd.DataFrame):
        return data
    records = isinstance(data, list) and bool(data) and isinstance(data[0], Mapping)
    structured = isinstance(data, np.ndarray) and data.dtype.names is not None
    if records or structured or (isinstance(data, dict | pd.Series) and not hasattr(data, "nnz")):
        return pd.DataFrame(data)
    if not hasattr(data, "columns"):
        return None
    import narwhals

    frame = narwhals.from_native(data, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    return from_arrow(frame.to_arrow()) if isinstance(frame, narwhals.DataFrame) else None


def from_arrow(table: pa.Table) -> pd.DataFrame:
    columns = dict(enumerate(map(_series, table.columns)))
    return pd.DataFrame(columns, copy=False).set_axis(table.column_names, axis=1)


def _series(column: pa.ChunkedArray) -> pd.Series:
    if pa.types.is_dictionary(column.type):
        return pd.Series(column.to_pandas())
    return pd.Series(pd.arrays.ArrowExtensionArray(column))
