"""The sentences that the terminal and the page share. They hold users' text unescaped."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from clustergrade.indices.registry import INDICES
from clustergrade.report.formatting import percent, score, sentence, shorten
from clustergrade.report.report import Report
from clustergrade.utils.phrases import count, listing

if TYPE_CHECKING:
    from clustergrade.analysis.findings.finding import Finding
    from clustergrade.analysis.selection.results import Candidate, Ranking, Search

NAME_WIDTH = 32

PORTRAITS = "Who they are (medians and shares, vs all rows)"
# A segment's share of a total is worth a sentence where it exceeds its share of the rows by this.
CONCENTRATED = 0.25
FINDING_TITLES = {
    "trivial": "The score rests on a few outliers",
    "no_structure": "No sign of real groups",
    "scale": "One scale dominates the distances",
    "merged": "A cluster is really two",
    "split": "Two clusters are really one",
    "shape": "Sound clusters that are not round",
    "noise": "Many rows are in no cluster",
    "misplaced": "Many rows lie among other clusters",
    "order_lines": "The table has many rows for each customer",
}


class Summary(NamedTuple):
    """``tone`` is "good", "fair" or "poor"; the words say the same without it."""

    headline: str
    detail: str
    tone: str


def verdict(report: Report) -> Summary:
    if report.search:
        return _found(report.search, report.verdict)
    if report.ranking:
        return _compared(report.ranking, report.verdict, unscaled=report.standardised is not None)
    return _graded(report)


def _found(search: "Search", verdict: str) -> Summary:
    segments = count(search.winner.k or 0, "segment")
    method = search.titles[search.winner.algorithm]
    why = sentence(search.why)
    if verdict == "clear":
        return Summary(f"Clear groups: {segments}, found by {method}.", why, "good")
    if verdict == "overlapping":
        return Summary(f"Overlapping groups: {segments}, found by {method}.", why, "fair")
    slicing = f"The {segments} below, from {method}, are a convenient slicing."
    return Summary("No natural groups.", f"{slicing} {why}", "fair")


def how_to_pick(report: Report) -> str:
    noun = "slicing" if report.verdict == "none" else "level"
    return f"To take another {noun}: .pick(k=...) in Python, or -k in the shell."


def other_levels(report: Report) -> str:
    assert report.search
    others = (each for each in report.search.levels if each.candidate != report.search.winner.name)
    verdicts = _grouped((f"k={each.k}", each.verdict) for each in others)
    said = "; ".join(f"{', '.join(ks)} ({verdict})" for verdict, ks in verdicts.items())
    return f"Other levels: {said}. {how_to_pick(report)}"


def concentration(report: Report) -> list[str]:
    """The total that one segment holds most of, beyond its share of the rows."""
    pairs = zip(report.clusters, report.plot_data.segments, strict=True)
    held = [(cluster, *total) for cluster, each in pairs for total in each.totals.items()]
    held.sort(key=lambda each: each[0].share - each[2])
    return [
        f"Segment {cluster.name} has {percent(cluster.share)} of the rows and {percent(share)} of "
        f"the total of {shorten(column, NAME_WIDTH)}."
        for cluster, column, share in held[:1]
        if share - cluster.share >= CONCENTRATED
    ]


def _compared(ranking: "Ranking", verdict: str, unscaled: bool) -> Summary:
    name = shorten(ranking.winner.name, NAME_WIDTH)
    headline, tone = {
        "clear": (f"Best labeling: {name}, with clear groups.", "good"),
        "overlapping": (f"Best labeling: {name}, with overlapping groups.", "fair"),
        "none": (f"No natural groups. The best of these slicings is {name}.", "poor"),
    }[verdict]
    caveat = " One scale dominates these distances: standardise the columns and compare again."
    return Summary(headline, sentence(ranking.why) + caveat * unscaled, tone)


def _graded(report: Report) -> Summary:
    silhouette = report.scores["silhouette"]
    clusters = count(len(report.clusters), "cluster")
    detail = f"{clusters} with a silhouette of {score(silhouette, 4)}"
    if report.findings:
        kind = report.findings[0].kind
        tone = "poor" if report.verdict == "none" or kind in ("trivial", "misplaced") else "fair"
        findings = count(len(report.findings), "finding")
        detail += f", and {findings} below. Verdict: {report.verdict}."
        return Summary(f"{FINDING_TITLES[kind]}.", detail, tone)
    detail += ", and no findings."
    headline, tone = {
        "clear": ("The clusters are well separated.", "good"),
        "overlapping": ("The clusters are distinct, but they touch.", "fair"),
        "none": ("No sign of real groups.", "poor"),
    }[report.verdict]
    return Summary(headline, detail, tone)


def news(report: Report) -> "list[Finding]":
    """The findings, less those that only repeat a verdict of no natural groups."""
    repeats = ("no_structure", "split") if report.selection and report.verdict == "none" else ()
    return [each for each in report.findings if each.kind not in repeats]


def preferences(search: "Search") -> str | None:
    """Which k each index prefers, and whether the two best known agree."""
    if not search.preferred:
        return None
    backers = _grouped((INDICES[name].title, k) for name, k in search.preferred.items())
    method = search.titles[search.swept]
    if len(backers) == 1:
        return f"For {method}, the indices agree on k={next(iter(backers))}."
    votes = ", ".join(f"k={k} ({', '.join(titles)})" for k, titles in backers.items())
    state = "silhouette and Davies-Bouldin agree" if search.agree else "the indices disagree"
    return f"For {method}, {state}: {votes}."


def left_out(report: Report) -> list[str]:
    """Why any score is missing, with one sentence for the scores that share a reason."""
    missing = _grouped(
        (INDICES[name].title, result.reason)
        for name, result in report.scores.items()
        if result.value is None
    )
    return [
        sentence(f"Left out: {listing(titles)}. {reason}").replace(
            ". It ", ". Each " if len(titles) > 1 else ". It ", 1
        )
        for reason, titles in missing.items()
    ]


def estimates(report: Report) -> list[str]:
    sheets = [report.scores, *(each.scores for each in report.candidates)]
    said = []
    if any(result.margin is not None for sheet in sheets for result in sheet.values()):
        said.append("scores with ± (the 99% interval)")
    if report.estimated:
        said += ["figures with ~", "each row's values"]
    return [f"Estimated: {listing(said)}. --exact computes them."] if said else []


def blanks(report: Report, shown: "Sequence[Candidate]") -> list[str]:
    """Why these candidates lack scores, where the winner's reasons do not say so already."""
    known = {result.reason for result in report.scores.values()}
    lacking = dict.fromkeys(
        (INDICES[name].title, result.reason)
        for each in shown
        for name, result in each.scores.items()
        if result.value is None and result.reason not in known
    )
    return [
        sentence(f"Where {titles[0] if len(titles) == 1 else 'a score'} is empty: {reason}")
        for reason, titles in _grouped(lacking).items()
    ]


def rows(report: Report) -> str:
    metric = "" if report.metric == "euclidean" else f" by {report.metric} distance"
    scored = count(report.intake.rows, "weighted row" if report.plot_data.weighted else "row")
    return f"Scored {scored}{metric}, {percent(report.clustered)} clustered."


def columns(report: Report, limit: int | None) -> list[str]:
    """The columns used and skipped, with at most about ``limit`` names in each list."""

    def names(columns: list[str]) -> str:
        return listing([shorten(name, NAME_WIDTH) for name in columns], limit)

    intake = report.intake
    if not (intake.skipped or report.plot_data.named):
        return [f"Used all {count(len(intake.used), 'column')}."]
    said = [f"Used {count(len(intake.used), 'column')}: {names(intake.used)}."]
    reasons = [
        f"{names(skipped)} ({why})" for why, skipped in _grouped(intake.skipped.items()).items()
    ]
    if limit is not None and len(reasons) > limit:
        reasons[limit:] = ["and others"]
    return [*said, f"Skipped {'; '.join(reasons)}."] if reasons else said


def notes(report: Report) -> list[str]:
    searched = report.search.notes if report.search else []
    return [sentence(note) for note in (*report.intake.notes, *searched)]


def _grouped(pairs: Iterable[tuple[str, object]]) -> dict[object, list[str]]:
    groups = defaultdict(list)
    for member, key in pairs:
        groups[key].append(member)
    return groups
