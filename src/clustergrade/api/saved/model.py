"""A segmentation that can be saved, loaded and applied to new rows."""

import os
from pathlib import Path
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd

from clustergrade.analysis.model import format, steps
from clustergrade.analysis.model.format import Stored
from clustergrade.analysis.model.placer import checked
from clustergrade.api.types import Reading
from clustergrade.inputs.features.new_rows import new_matrix
from clustergrade.inputs.tables.table import Table, is_annotated, load_table
from clustergrade.inputs.text.names import find_name, listed
from clustergrade.report.files.atomic_write import Location, write_file
from clustergrade.utils.phrases import count
from clustergrade.utils.typing import Integers, Mask, Matrix

# A Series where the input was a data frame.
Segments: TypeAlias = "Integers | pd.Series[int]"


class Model:
    """Places new rows in the segments that ``find`` made. It holds no row of the table.

    ``names`` has each segment's name by its number, ``columns`` the columns that it needs, and
    ``agreement`` the share of the fitted rows, noise aside, to which it gives ``find``'s segment.
    """

    def __init__(self, stored: Stored, paths: tuple[Path, ...] = ()) -> None:
        self._stored, self._placer, self._paths = stored, checked(stored), paths
        self._schema = steps.schema_of(stored)
        self.names = {segment.number: segment.name for segment in stored.segments}
        self.columns = [column.name for column in stored.columns]
        self.agreement = stored.agreement

    def predict(self, new_rows: object, **reading: Unpack[Reading]) -> Segments:
        """The segments of new rows: -1 for one that is empty, or unlike any seen."""
        table = load_table(new_rows, **self._reading(new_rows, reading))
        return indexed(self._apply(table)[1], table.own_index)

    def save(self, path: Location) -> None:
        """Write the model as JSON. Of existing files, only another model is replaced."""
        write_file(Path(path).expanduser(), format.encode(self._stored), format.is_model)

    def _reading(self, data: object, reading: Reading) -> Reading:
        """Of an AnnData, the matrix that the model was fitted to is read."""
        if reading.get("rep") or not is_annotated(data):
            return reading
        return reading | {"rep": self._stored.rep}

    def _apply(self, table: Table) -> tuple[Matrix, Integers, Mask]:
        """Every row's values and segment, and which rows ``find`` would not have set aside."""
        if table.header is not None and self._schema.named:
            missing = [name for name in self.columns if not find_name(name, table.names)]
            if missing:
                raise ValueError(
                    f"{table.source or 'The new table'} is missing "
                    f"{count(len(missing), 'column')} that the model needs: {listed(missing)}. "
                    f"It has {listed(table.names)}."
                )
        matrix = new_matrix(table, self._schema, allow_gaps=True)
        placed = self._placer.place(matrix)
        placed.usable[-1] &= not table.totals
        return matrix, self._placer.labels(placed), placed.usable

    def __repr__(self) -> str:
        segments, columns = count(len(self.names), "segment"), count(len(self.columns), "column")
        return f"<Model of {segments} on {columns}, found by {self._stored.algorithm}>"


def load_model(path: Location) -> Model:
    """Read what ``Model.save`` or ``find -o`` wrote. No code is run from the file."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"A model is given by its file's path, not as {type(path).__name__}.")
    file = Path(path).expanduser()
    try:
        return Model(format.decode(file.read_bytes()), (file.absolute(),))
    except OSError as error:
        raise ValueError(f"Cannot read the model {file}: {error.strerror or error}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot load {file}: {error}") from error


def as_model(model: Model | Location) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def indexed(codes: Integers, index: pd.Index | None) -> Segments:
    codes = np.asarray(codes, np.int64)
    return codes if index is None else pd.Series(codes, index, name="segment")
