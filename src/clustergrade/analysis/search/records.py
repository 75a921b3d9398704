"""The plain records that a search and a comparison return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from clustergrade.utils.typing import Integers

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Score, Scoresheet

Codes = Integers
Verdict = Literal["clear", "overlapping", "none"]

ALGORITHMS = ("kmeans", "gmm", "ward", "average", "single", "hdbscan", "dbscan")


@dataclass(frozen=True, eq=False)
class Candidate:
    """One partition of the rows, or the reason why there is none.

    ``codes`` has a cluster for every row, -1 for noise; a search numbers them from 0, largest
    first. It is None, and ``scores`` is empty, where the candidate was skipped or failed.
    ``k`` is None where no count was asked for or found. ``clustered`` is the share of rows that
    are not noise. ``reason`` says why it lost, was skipped or failed, and is None for the winner.
    ``assign`` gives the clusters of new rows.
    """

    name: str
    algorithm: str
    k: int | None
    settings: dict[str, Any] = field(default_factory=dict)
    codes: Codes | None = field(default=None, repr=False)
    scores: "dict[str, Score]" = field(default_factory=dict)
    clustered: float | None = None
    reason: str | None = None
    assign: Callable[[Any], Codes] | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class Search:
    """What a search found.

    ``candidates`` is ranked, the winner first and those without a partition last. ``why`` says
    in a sentence why the winner won. ``preferred`` maps each index that can choose to the k that
    it scores best, among the candidates of the algorithm ``swept`` (k-means where it ran), and
    ``agree`` says whether silhouette and Davies-Bouldin name the same k. ``baseline`` maps an
    index and a k to what k-means scores on look-alike data without groups. ``stability`` is each
    of the winner's clusters' mean Jaccard similarity under resampling, by code, NaN where it
    could not be measured. ``sheet`` holds the winner's scores on all rows. ``notes`` are
    sentences on what was sampled or left out.
    """

    verdict: Verdict
    winner: Candidate
    runner_up: Candidate | None
    why: str
    candidates: list[Candidate]
    by: str
    swept: str
    preferred: dict[str, int]
    agree: bool
    baseline: dict[str, dict[int, float]]
    stability: NDArray[np.float64]
    sheet: "Scoresheet"
    notes: list[str]
    context: Any = field(repr=False)  # what ``pick`` needs to crown another candidate


@dataclass(frozen=True, eq=False)
class Ranking:
    """The user's own labelings in order, the best first and those that cannot be scored last.

    ``agreement`` holds the adjusted Rand index of every two candidates, in that same order, NaN
    for one without a partition. ``sheets`` holds the scores of each that has any, by name.
    """

    verdict: Verdict
    best: Candidate
    runner_up: Candidate | None
    why: str
    candidates: list[Candidate]
    by: str
    agreement: NDArray[np.float64]
    sheets: "dict[str, Scoresheet]"
