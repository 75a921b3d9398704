"""The plain records that a search and a comparison return."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from clustergrade.indices.scoresheet import Score, Scoresheet
from clustergrade.utils.typing import Doubles, Integers

if TYPE_CHECKING:
    from clustergrade.analysis.candidates.extend import Assigner

Verdict = Literal["clear", "overlapping", "none"]


@dataclass(frozen=True, eq=False)
class Candidate:
    """One partition of the rows, or the reason why there is none: then ``scores`` is empty.

    ``k`` is None where no count was asked for or found. ``clustered`` is the share of rows that
    are not noise. ``reason`` says why it lost, was skipped or failed, and is None for the winner.
    In a comparison, ``stability`` and ``kept`` are the means of its ``Labeling``'s.
    """

    name: str
    algorithm: str
    k: int | None
    settings: dict[str, object] = field(default_factory=dict)
    scores: dict[str, Score] = field(default_factory=dict)
    clustered: float | None = None
    reason: str | None = None
    stability: float | None = None
    kept: float | None = None


class Labeling(NamedTuple):
    """A candidate's ``codes`` on the sampled rows. The other fields go by code.

    ``purity`` is the share of its rows' neighbours that a cluster holds, on the sample's graph.
    The last two are mean Jaccard similarities to a cluster's best match: ``stability`` in
    refits to other rows, and ``kept`` in the other entries of a comparison.
    """

    candidate: str
    names: Sequence[Hashable]
    codes: Integers
    purity: Doubles
    stability: Doubles | None = None
    kept: Doubles | None = None


class Level(NamedTuple):
    """A partition worth looking at. ``smallest`` and ``largest`` are shares of the rows."""

    k: int
    algorithm: str
    verdict: Verdict
    silhouette: float | None
    smallest: float
    largest: float
    candidate: str
    stability: float | None = None  # its segments' mean, where there are no natural groups


@dataclass(frozen=True, eq=False)
class Selection:
    """``candidates`` is ranked, the winner first and those without a partition last.

    ``labelings`` are the levels, or the entries that could be scored, on the rows ``sampled``.
    """

    winner: Candidate
    runner_up: Candidate | None
    why: str
    candidates: list[Candidate]
    by: str
    labelings: Sequence[Labeling] = field(default=(), kw_only=True)
    sampled: Integers | None = field(default=None, kw_only=True)


@dataclass(frozen=True, eq=False)
class Search(Selection):
    """``levels`` go from coarse to fine. ``titles`` has each algorithm's name in a sentence.

    ``preferred`` maps each index that can choose to the k that it scores best, among the
    candidates of the algorithm ``swept``, and ``agree`` says whether silhouette and Davies-Bouldin
    name the same k. ``baseline`` maps an index and a k to what k-means scores on look-alike data
    without groups. ``stability`` is each of the winner's clusters' mean Jaccard similarity under
    resampling, NaN where it could not be measured. ``notes`` say what was sampled or left out.
    """

    levels: list[Level]
    swept: str
    titles: dict[str, str]
    preferred: dict[str, int]
    agree: bool
    baseline: dict[str, dict[int, float]]
    stability: Doubles
    notes: list[str]


@dataclass(frozen=True, eq=False)
class Ranking(Selection):
    """``agreement`` holds the adjusted Rand index of every two candidates, in their order."""

    agreement: Doubles


class Outcome(NamedTuple):
    """A search, its winner's scores on all rows, and what places new rows."""

    search: Search
    sheet: Scoresheet
    assigner: "Assigner | None"
