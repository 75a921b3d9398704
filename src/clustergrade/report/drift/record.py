"""What ``assign`` found, and its words, tables and JSON."""

from dataclasses import asdict, dataclass

import pandas as pd

from clustergrade.analysis.model.drift import Drift
from clustergrade.analysis.model.format import Stored
from clustergrade.inputs.arrays.labels import NOISE
from clustergrade.report.formatting import TextTable, percent, shorten
from clustergrade.report.tables import NAME_WIDTH
from clustergrade.utils.phrases import count, listing

TITLES = {
    "unplaced": "Rows that fit nowhere",
    "new_category": "New categories",
    "share": "A share has moved",
    "shift": "A column has shifted",
}
# A longer table of earlier labels is of a column that holds no segments.
MOST_EARLIER = 50


@dataclass(frozen=True, eq=False)
class DriftReport:
    """``sizes`` counts the new rows in each of the model's segments."""

    command: str
    source: str | None
    model: Stored
    rows: int
    sizes: list[int]
    findings: list[Drift]
    moves: pd.DataFrame | None
    notes: list[str]

    @property
    def unplaced(self) -> int:
        return self.rows - sum(self.sizes)

    @property
    def headline(self) -> str:
        if not self.findings:
            return "No drift: the new rows are like those that the model was fitted on."
        subjects = {
            "unplaced": "some rows fit nowhere",
            "new_category": "there are new categories",
            "share": "shares have moved",
            "shift": "columns have shifted",
        }
        return f"Drift: {listing(list({subjects[each.kind]: 0 for each in self.findings}))}."

    @property
    def detail(self) -> str:
        placed = f"Assigned {count(sum(self.sizes), 'row')} to {count(len(self.sizes), 'segment')}"
        return placed + f"; {self.unplaced:,} unlike any seen got -1" * bool(self.unplaced) + "."

    @property
    def segments(self) -> pd.DataFrame:
        segments = self.model.segments
        before = pd.Series([each.rows for each in segments])
        frame = pd.DataFrame({"name": [each.name for each in segments], "size": self.sizes})
        frame["share"] = frame["size"] / max(sum(self.sizes), 1)
        frame["share_before"] = before / max(before.sum(), 1)
        return frame.set_axis(pd.Index([each.number for each in segments], name="segment"))


def segments_table(report: DriftReport) -> TextTable:
    rows = [
        [str(number), name, f"{size:,}", percent(before), percent(now), _points(now - before)]
        for number, name, size, now, before in report.segments.itertuples()
    ]
    return TextTable(["Segment", "Name", "Rows", "Before", "Now", "Points"], "llrrrr", rows)


def _points(change: float) -> str:
    return f"{round(100 * change, 1) + 0.0:+.1f}"


def moves_table(moves: pd.DataFrame) -> TextTable:
    header = [
        "From",
        *("To none" if int(each) == NOISE else f"To {each}" for each in moves.columns),
    ]
    rows = [
        ["none" if name == str(NOISE) else shorten(name, NAME_WIDTH), *(f"{n:,}" for n in counts)]
        for name, *counts in moves.head(MOST_EARLIER).itertuples()
    ]
    return TextTable(header, "l" + "r" * moves.shape[1], rows, len(moves) - len(rows))


def moves_dict(moves: pd.DataFrame | None) -> dict[str, dict[str, int]] | None:
    if moves is None:
        return None
    return {
        str(name): dict(zip(map(str, moves.columns), map(int, counts), strict=True))
        for name, *counts in moves.itertuples()
    }


def as_dict(report: DriftReport) -> dict[str, object]:
    return {
        "summary": f"{report.headline} {report.detail}",
        "rows": report.rows,
        "unplaced": report.unplaced,
        "segments": report.segments.reset_index().to_dict("records"),
        "findings": [asdict(each) | {"clusters": [*each.clusters]} for each in report.findings],
        "moves": moves_dict(report.moves),
        "notes": list(report.notes),
    }
