"""Picks the reader by a file's first bytes, since extensions are often wrong."""

import io
import sys
import tokenize
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from clustergrade.inputs.arrays.limits import check_columns, check_unpacked_size
from clustergrade.inputs.files.annotated import HDF5
from clustergrade.inputs.files.cells import RawTable
from clustergrade.inputs.files.compression import ZIP, unpack
from clustergrade.inputs.files.dataframes import from_arrow
from clustergrade.inputs.files.delimited import read_delimited

STANDARD_INPUT = "-"
_NPY, _PARQUET, _OLD_EXCEL = b"\x93NUMPY", b"PAR1", b"\xd0\xcf\x11\xe0"
# A stream does not say how long it is, so its size is checked this often.
_STEP = 64 * 2**20


def read_file(
    source: str,
    *,
    sheet: str | int | None,
    encoding: str | None,
    header: bool | None,
    expected: Collection[str],
) -> RawTable | pd.DataFrame | NDArray[np.generic]:
    """Cells for text and workbooks, a data frame for Parquet, an array for .npy."""
    try:
        content = _content(source)
    except OSError as error:
        raise ValueError(f"The file cannot be read: {error.strerror or error}.") from error
    data = _NPY if isinstance(content, Path) else unpack(content)
    if not data or data.isspace():
        raise ValueError("The file is empty.")
    if data.startswith(HDF5):
        raise ValueError("An .h5ad must be a plain file, neither piped nor in an archive.")
    if data.startswith((ZIP, _OLD_EXCEL)):
        from clustergrade.inputs.files.workbook import read_workbook

        return read_workbook(data, sheet, header, expected)
    if sheet is not None:
        raise ValueError("--sheet is for workbooks, and this file is not one.")
    if data.startswith(_NPY):
        return _read_npy(content if isinstance(content, Path) else io.BytesIO(data))
    if data.startswith(_PARQUET + b"\x15") or data == _PARQUET:  # a column may be called PAR1
        return _read_parquet(data)
    return read_delimited(data, encoding, header, expected)


def _content(source: str) -> bytes | Path:
    """The bytes of the file, or the path of a .npy file, which is mapped and not read."""
    if source == STANDARD_INPUT:
        return _drain(sys.stdin.buffer)
    path = Path(source).expanduser()
    with path.open("rb") as stream:
        if not path.is_file():  # a pipe
            return _drain(stream)
        if stream.read(len(_NPY)) == _NPY:
            return path
    check_unpacked_size(path.stat().st_size)
    return path.read_bytes()


def _drain(stream: BinaryIO) -> bytes:
    content = io.BytesIO()
    while content.write(stream.read(_STEP)):
        check_unpacked_size(content.tell())
    return content.getvalue()


def _read_npy(source: Path | io.BytesIO) -> NDArray[np.generic]:
    try:
        array = np.load(source, mmap_mode="r" if isinstance(source, Path) else None)
        return cast(NDArray[np.generic], array)
    except (ValueError, EOFError, SyntaxError, tokenize.TokenError) as error:
        objects = "object" in str(error).lower()
        cause = "holds Python objects, not numbers" if objects else "is truncated or damaged"
        raise ValueError(f"The .npy file {cause} ({error}).") from error


def _read_parquet(data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        check_columns(about.num_columns)
        stored = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        # Repeated values take no room in the file, and cost what a few bytes of text do.
        check_unpacked_size(max(stored, 4 * about.num_rows * about.num_columns))
        if file.schema_arrow.pandas_metadata:  # it tells the index, categories and periods
            return pd.read_parquet(io.BytesIO(data), engine="pyarrow")
        return from_arrow(file.read())
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"The Parquet file is truncated or damaged ({error})") from error
