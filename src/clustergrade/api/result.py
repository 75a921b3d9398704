"""What every result can do: print, plot and save itself."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from clustergrade.analysis.findings.finding import Finding
from clustergrade.report import as_json, as_text
from clustergrade.report.files import seal
from clustergrade.report.files.atomic_write import Content, Location, write_outputs
from clustergrade.report.report import Report

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result:
    """The base of ``Grade``, ``Comparison`` and ``Recommendation``."""

    FILES: tuple[str, ...] = ("report.html",)
    _default_plot = "silhouette"

    def __init__(self, report: Report) -> None:
        self._report = report

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with the partition, gravest first. A good one has none."""
        return list(self._report.findings)

    @property
    def columns(self) -> as_json.ColumnUse:
        """``used`` (a list), ``skipped`` (name to reason) and ``treatments`` (name to words)."""
        return as_json.columns(self._report.intake)

    def to_dict(self) -> dict[str, Any]:
        """All but the per-row values, fit for strict JSON: infinity is ``"inf"``."""
        return as_json.as_dict(self._report)

    def to_text(
        self, *, everything: bool = False, width: int = as_text.WIDTH, colour: bool = False
    ) -> str:
        """The summary that the command prints; with ``everything``, no list is cut short."""
        return as_text.render(self._report, width=width, colour=colour, everything=everything)

    def plot(
        self, kind: str | None = None, *, ax: "Axes | None" = None, index: str | None = None
    ) -> "Axes":
        """Draw one plot on ``ax``, or on a new figure, and return the axes.

        ``kind`` is "silhouette", "map", "overlap" or "profiles"; ``compare`` and ``find`` add
        "tree" and "candidates", and ``find`` adds "k". The last two have a panel for every index,
        or only for ``index``.
        """
        from clustergrade.report.plots.catalogue import draw

        return draw(self._report, kind or self._default_plot, ax, index)

    @overload
    def to_html(self, path: None = None) -> str: ...
    @overload
    def to_html(self, path: Location) -> None: ...
    def to_html(self, path: Location | None = None) -> str | None:
        """Write the report as one page that needs no network, or without a path return it.

        Of existing files, only an unchanged report is replaced.
        """
        from clustergrade.report.as_html import page

        html = page(self._report).encode()
        if path is None:
            return seal.sealed(html).decode()
        write_outputs(Path(path).expanduser(), html, {}, self._report.plot_data.paths)
        return None

    def save(self, folder: Location, *, command: str | None = None) -> list[Path]:
        """Write ``FILES`` into the folder, all or none of them, and return their paths.

        Only our own unchanged output is replaced. ``command`` replaces the call that the report
        gives for reproducing it.
        """
        from clustergrade.report.as_html import page

        report = replace(self._report, command=command or self._report.command)
        path = Path(folder, self.FILES[0]).expanduser()
        others = dict(zip(self.FILES[1:], self._contents(), strict=True))
        return write_outputs(path, page(report).encode(), others, report.plot_data.paths)

    def _contents(self) -> list[Content]:
        """Of the ``FILES`` after the report."""
        return []

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from clustergrade.report.as_html import fragment

        return fragment(self._report)
