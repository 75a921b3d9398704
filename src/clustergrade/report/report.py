"""The one record that the terminal text, the plots, the page and the JSON are all drawn from."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from clustergrade.analysis.describe import traits

if TYPE_CHECKING:
    from clustergrade.analysis.describe.cluster_stats import Cluster
    from clustergrade.analysis.describe.plot_data import PlotData
    from clustergrade.analysis.findings.finding import Finding
    from clustergrade.analysis.selection.results import Candidate, Ranking, Search, Verdict
    from clustergrade.indices.scoresheet import Score
    from clustergrade.report.formatting import TextTable

_WORDS_IN_A_NAME = 3


class Intake(NamedTuple):
    """What was read and what was done to it. ``source`` is a file's name, without its folder.

    ``rows`` counts those that were scored.
    """

    source: str | None
    rows: int
    set_aside: dict[str, int]
    used: list[str]
    skipped: dict[str, str]
    treatments: dict[str, str]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Report:
    """A graded partition and, for ``find`` and ``compare``, what it was chosen from.

    ``command`` reproduces it. ``estimated`` says that per-row values, and so the clusters'
    silhouettes, are estimates. ``kept_names`` overrule, by code, the names that segments get from
    their traits, and ``moves`` says who moved where since an earlier run.
    """

    command: str
    verdict: "Verdict"
    intake: Intake
    metric: str
    clustered: float
    estimated: bool
    scores: "dict[str, Score]"
    standardised: "dict[str, Score] | None"
    clusters: "list[Cluster]"
    findings: "list[Finding]"
    plot_data: "PlotData"
    search: "Search | None" = None
    ranking: "Ranking | None" = None
    kept_names: dict[int, str] = field(default_factory=dict)
    moves: "TextTable | None" = None

    @property
    def names(self) -> list[str]:
        """A short name for each segment, by code. No two are alike, and all may be handed on."""
        topics = self.plot_data.topics
        spare = [
            ", ".join(topics[code].keywords[:_WORDS_IN_A_NAME] if topics else [])
            or self.no_traits
            or f"{self.noun} {each.name}"
            for code, each in enumerate(self.clusters)
        ]
        said = [each.traits for each in self.plot_data.segments]
        return traits.names(said, self.kept_names, spare)

    @property
    def no_traits(self) -> str:
        """What to say of a segment without traits: in an embedding, that is every segment."""
        return "" if self.plot_data.description.anonymous else traits.AVERAGE

    @property
    def selection(self) -> "Search | Ranking | None":
        return self.search or self.ranking

    @property
    def candidates(self) -> "list[Candidate]":
        return self.selection.candidates if self.selection else []

    @property
    def noun(self) -> str:
        return "segment" if self.search else "cluster"
