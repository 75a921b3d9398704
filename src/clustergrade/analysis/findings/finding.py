"""The plain records that the checks return."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from clustergrade.analysis.selection.results import Verdict

if TYPE_CHECKING:
    from clustergrade.indices.scoresheet import Score

Kind = Literal[
    "trivial",
    "scale",
    "no_structure",
    "merged",
    "split",
    "shape",
    "noise",
    "misplaced",
    "order_lines",
]


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a clustering, or with taking its scores at face value.

    ``clusters`` holds the user's labels, and is empty where the finding is about all of them.
    ``message`` gives the evidence and what to do next. ``evidence`` holds the same figures as
    plain numbers, text and lists.
    """

    kind: Kind
    clusters: tuple[Hashable, ...]
    message: str
    evidence: dict[str, Any] = field(default_factory=dict)


class Diagnosis(NamedTuple):
    """The findings, gravest first, and with a ``scale`` finding the scores after standardising."""

    verdict: Verdict
    findings: list[Finding]
    standardised: "dict[str, Score] | None"
