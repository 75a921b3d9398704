"""model.json, field by field. It is only data: reading it checks types and runs nothing.

These records are the file, and docs/model.md is their reference. Rename none of their fields.
A change that an earlier release would misread raises ``VERSION``.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from clustergrade import __version__

FORMAT, VERSION = "clustergrade model", 1

Count = Annotated[int, Meta(ge=0, lt=2**53)]
Positive = Annotated[float, Meta(gt=0)]
Grid = list[list[float]]
Option = float | list[float | list[float]]


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    pass


class Segment(Record, frozen=True):
    """``rows`` counts the fitted rows that the model puts here. None is placed beyond ``reach``."""

    number: Count
    name: str
    rows: Count
    reach: float


class Spread(Record, frozen=True):
    """``counts`` has the rows in each category, or else those up to each of the ``edges``.

    ``other`` counts values that are in no listed category.
    """

    rows: Count
    counts: list[Count]
    edges: list[float] = []
    gaps: Count = 0
    other: Count = 0


class Column(Record, frozen=True):
    """``origin`` is subtracted first. A value outside ``limits`` is unlike any seen.

    ``rare`` is the share of rows whose category was too rare to list.
    """

    name: str
    position: Count
    categories: list[str] = []
    ordered: bool = False
    rare: float = 0.0
    origin: int = 0
    limits: tuple[float, float] | None = None
    seen: Spread | None = None


class Scale(Record, frozen=True):
    """(clip((x - origin) / unit, perhaps logged) - mean) / spread. No unit is an infinite one."""

    origin: int | float
    unit: Positive | None
    logged: bool
    low: float
    high: float
    mean: float
    spread: Positive
    marker: float | None = None


class Encoded(Record, frozen=True):
    """A prepared column: the scaled ``column``, or ``weight`` where that equals ``level``."""

    column: Count
    level: float | None = None
    weight: float = 1.0


class Preparation(Record, frozen=True):
    """A gap is filled from the nearest of the ``fillers``, or without any with its median."""

    precision: Literal["float32", "float64"]
    scales: list[Scale] = []
    encoding: list[Encoded] = []
    fillers: Grid = []
    medians: list[float] = []
    unit_length: bool = False


class Landmarks(Record, frozen=True):
    """A prepared row is replaced by its distances to ``points``, under the model's metric."""

    points: Annotated[Grid, Meta(min_length=1)]
    options: dict[str, Option] = {}
    degrees: bool = False


class Frame(Record, frozen=True):
    """Coordinates: ((prepared row - origin) / unit), times ``axes`` if there are any."""

    origin: list[int | float]
    unit: Positive
    unit_length: bool = False
    axes: Grid = []


class Prototype(Record, frozen=True):
    segment: Count
    centre: list[float]
    penalty: float = 0.0


class Stored(Record, frozen=True, kw_only=True):
    """``metric`` is the one that the segments were found under; ``distance`` places a row."""

    format: str
    version: int
    written_by: str
    algorithm: str
    metric: str
    rows: Count
    agreement: float
    segments: Annotated[list[Segment], Meta(min_length=1)]
    named_columns: bool
    table_width: Count
    rep: str | None = None
    columns: Annotated[list[Column], Meta(min_length=1)]
    preparation: Preparation
    landmarks: Landmarks | None = None
    frame: Frame
    distance: Literal["euclidean"]
    whitening: list[Grid] = []
    prototypes: Annotated[list[Prototype], Meta(min_length=1)]


class _Heading(msgspec.Struct):
    format: object = None
    version: object = None


def encode(stored: Stored) -> bytes:
    """JSON with a line for each segment, column and prototype."""
    return _lines(msgspec.to_builtins(stored), 0) + b"\n"


def _lines(value: object, depth: int) -> bytes:
    indent = b"\n" + b" " * (depth + 1)
    if isinstance(value, dict) and depth < 2:
        parts = [
            b'"%s": %s' % (key.encode(), _lines(each, depth + 1)) for key, each in value.items()
        ]
        return b"{" + indent + (b"," + indent).join(parts) + indent[:-1] + b"}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        parts = list(map(msgspec.json.encode, value))
        return b"[" + indent + (b"," + indent).join(parts) + indent[:-1] + b"]"
    return msgspec.json.encode(value)


def is_model(content: bytes) -> bool:
    """Judged by its start, so that one that was cut short is still known."""
    return f'"{FORMAT}"'.encode() in content[:100]


def decode(content: bytes) -> Stored:
    content = content.removeprefix(b"\xef\xbb\xbf")  # an editor may have added this mark
    try:
        heading = msgspec.json.decode(content, type=_Heading)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        if is_model(content) or not content.strip():
            raise ValueError(f"it is cut short or damaged ({error}).") from error
        heading = _Heading()
    if heading.format != FORMAT:
        raise ValueError("it is not a model. Give the model.json that find -o writes.")
    if isinstance(heading.version, int) and heading.version > VERSION:
        raise ValueError(
            f"it has format version {heading.version}, which is newer than clustergrade "
            f"{__version__} can read (up to {VERSION}). Upgrade clustergrade."
        )
    try:
        return msgspec.json.decode(content, type=Stored)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"it is damaged ({error}).") from error
