"""Which segment is each new row in, and has the population changed?"""

from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import Unpack

import numpy as np

from clustergrade.analysis.model.drift import drift
from clustergrade.analysis.model.matching import moves
from clustergrade.analysis.model.spreads import spreads
from clustergrade.api.call_text import call_text
from clustergrade.api.saved.model import Model, as_model, indexed
from clustergrade.api.source import Source
from clustergrade.api.types import Reading
from clustergrade.distances.row_blocks import take_rows
from clustergrade.inputs.arrays.labels import NOISE, Labels, encode_labels
from clustergrade.inputs.features.new_rows import unseen
from clustergrade.inputs.tables.label_source import labels_from
from clustergrade.inputs.tables.table import Table
from clustergrade.report.as_text import WIDTH
from clustergrade.report.drift import as_text, record
from clustergrade.report.files.atomic_write import Location, write_outputs
from clustergrade.report.files.labels_file import write_labels
from clustergrade.utils.phrases import count, listing

# Below this, the report says how often the model departs from the partition that it stands for.
_FAITHFUL = 0.99
_NAMED = 6


class Assignment:
    """New rows in a model's segments.

    ``labels`` is as from ``Model.predict``. ``segments`` has each one's name, size, and share now
    and before. ``findings`` is the drift, and ``moves`` counts rows by earlier and present segment.
    """

    FILES = ("report.html", "labels.csv")

    def __init__(self, model: Model, source: Source, previous: object, command: str) -> None:
        table, stored = source.table, model._stored
        earlier = earlier_labels(table, previous)
        matrix, labels, kept = model._apply(table)
        rows = int(kept.sum())
        if not rows:
            raise ValueError("No row has values in the columns that the model needs.")
        found = dict(zip(*np.unique(labels, return_counts=True), strict=True))
        sizes = np.array([found.get(number, 0) for number in model.names])
        matrix = matrix if kept.all() else take_rows(matrix, np.flatnonzero(kept))
        unlisted = {name: at[kept] for name, at in unseen(table, model._schema).items()}
        self.findings = drift(stored, sizes, rows, spreads(stored.columns, matrix, unlisted))
        self.moves = earlier and moves(earlier, labels, kept)
        notes = [f"The model was fitted on {count(stored.rows, 'row')}.", *table.notes]
        if stored.agreement < _FAITHFUL:
            notes.insert(1, f"It gives {stored.agreement:.1%} of them the segment that find gave.")
        if rows < table.rows:
            notes.append(f"Set aside {count(table.rows - rows, 'row')} (missing values or totals).")
        if odd := [
            f"{name} ({count(at.sum(), 'row')})" for name, at in unlisted.items() if at.any()
        ]:
            notes.append(f"Values that the model does not list are in {listing(odd, _NAMED)}.")
        name = table.source and PurePath(table.source).name
        self._report = record.DriftReport(
            command, name, stored, rows, sizes.tolist(), self.findings, self.moves, notes
        )
        self.segments = self._report.segments
        self.labels = indexed(labels.copy(), table.own_index)
        self._source, self._inputs = source, [*table.paths, *model._paths]
        self._kept, self._labels = kept, labels[kept]

    def to_dict(self) -> dict[str, object]:
        """All but the per-row values, fit for strict JSON."""
        return record.as_dict(self._report)

    def to_text(self, *, everything: bool = False, width: int = WIDTH, colour: bool = False) -> str:
        """The summary that the command prints; with ``everything``, no list is cut short."""
        return as_text.render(self._report, width=width, colour=colour, everything=everything)

    def save(self, folder: Location, *, command: str | None = None) -> list[Path]:
        """Write ``FILES`` into the folder by the rules of ``find``, and return their paths."""
        from clustergrade.report.drift import as_html

        self._source.check()
        report = replace(self._report, command=command or self._report.command)
        page = as_html.render(report, whole_page=True).encode()
        labels = partial(
            write_labels, table=self._source.table, kept=self._kept, segment=self._labels
        )
        path = Path(folder, self.FILES[0]).expanduser()
        return write_outputs(path, page, {self.FILES[1]: labels}, self._inputs)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from clustergrade.report.drift import as_html

        return as_html.render(self._report, whole_page=False)


def earlier_labels(table: Table, previous: object) -> Labels | None:
    if previous is None:
        return None
    return encode_labels(labels_from(table, previous), NOISE, allow_missing=True)


def assign(
    model: Model | Location, data: object, *, previous: object = None, **reading: Unpack[Reading]
) -> Assignment:
    """Put new rows into a model's segments, and report how they differ from the fitted ones.

    ``model`` is a ``Model`` or its file. ``previous`` has the same rows' earlier segments: a
    sequence, a column's name, or a file such as last month's labels.csv.
    """
    command = f"clustergrade.{call_text(assign, locals())}"
    model = as_model(model)
    return Assignment(model, Source(data, **model._reading(data, reading)), previous, command)
