"""The steps from a table to coordinates, into their stored form and back."""

import numpy as np
from numpy.typing import NDArray

from clustergrade.analysis.geometry.embedding import Projection
from clustergrade.analysis.model.format import Column, Encoded, Frame, Preparation, Scale, Stored
from clustergrade.analysis.preprocessing.encoding import Encoding
from clustergrade.analysis.preprocessing.pipeline import Transform
from clustergrade.analysis.preprocessing.scaler import Scaling
from clustergrade.inputs.features.categories import Category
from clustergrade.inputs.features.new_rows import Schema

_NUMBERS = Category([], ordered=False)
_UNBOUNDED = ("unit", "marker")  # infinite in memory, and null in JSON


def stored_columns(schema: Schema) -> list[Column]:
    position = {name: j for j, name in enumerate(schema.names)}
    return [
        Column(
            name, position[name], *schema.categories.get(name, _NUMBERS), schema.origins.get(j, 0)
        )
        for j, name in enumerate(schema.used)
    ]


def schema_of(stored: Stored) -> Schema:
    used = {column.position: column.name for column in stored.columns}
    return Schema(
        [column.name for column in stored.columns],
        [used.get(j, "") for j in range(stored.table_width)],
        stored.named_columns,
        {j: column.origin for j, column in enumerate(stored.columns) if column.origin},
        {c.name: Category(c.categories, c.ordered, c.rare) for c in stored.columns if c.categories},
    )


def stored_preparation(transform: Transform) -> Preparation:
    scales = []
    if scaling := transform.scaling:
        names = Scale.__struct_fields__
        for values in zip(*(_plain(getattr(scaling, name)) for name in names), strict=True):
            fields = dict(zip(names, values, strict=True))
            fields |= {name: None for name in _UNBOUNDED if fields[name] == np.inf}
            scales.append(Scale(**fields))
    medians = [] if transform.medians is None else transform.medians.tolist()
    encoding = [
        Encoded(int(source), float(level) if indicator else None, float(weight))
        for source, indicator, level, weight in zip(*transform.encoding or (), strict=True)
    ]
    fillers = [] if transform.prototypes is None else transform.prototypes.tolist()
    return Preparation(transform.dtype, scales, encoding, fillers, medians, transform.unit_length)


def transform_of(stored: Preparation) -> Transform:
    scaling = None
    if stored.scales:
        fields = {
            name: [getattr(scale, name, 0.0) for scale in stored.scales] for name in Scaling._fields
        }
        fields |= {name: [each or np.inf for each in fields[name]] for name in _UNBOUNDED}
        scaling = Scaling(**{name: np.array(values) for name, values in fields.items()})
    medians = np.array(stored.medians) if stored.medians else None
    entries = [(e.column, e.level is not None, e.level or 0.0, e.weight) for e in stored.encoding]
    encoding = Encoding(*map(np.array, zip(*entries, strict=True))) if entries else None
    fillers = np.array(stored.fillers) if stored.fillers else None
    return Transform(stored.precision, scaling, medians, stored.unit_length, encoding, fillers)


def stored_frame(projection: Projection) -> Frame:
    """With the columns in the table's order."""
    axes = projection.axes
    grid = [] if axes is None else axes[projection.columns.argsort()].round(7).tolist()
    return Frame(_plain(projection.origin + 0), projection.unit, projection.on_sphere, grid)


def projection_of(frame: Frame) -> Projection:
    axes = np.array(frame.axes) if frame.axes else None
    order = np.arange(len(frame.origin))
    return Projection(frame.unit_length, np.array(frame.origin), frame.unit, order, axes)


def _plain(values: NDArray[np.generic]) -> list[float]:
    listed: list[float] = (values.astype(float) if values.dtype.kind == "f" else values).tolist()
    return listed
