"""Names of columns: made unique, looked up forgivingly, and listed in messages."""

import difflib
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.phrases import listing

# A message lists this many names; more would bury its point.
_LISTED = 8


def numbered(position: int) -> str:
    """The name of a column that has none."""
    return f"column {position + 1}"


def unique_names(given: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for position, first_choice in enumerate(given):
        name = first_choice = first_choice or numbered(position)
        while name in names:
            repeats[first_choice] = repeats.get(first_choice, 1) + 1
            name = f"{first_choice} ({repeats[first_choice]})"
        names[name] = None
    return list(names)


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def find_name(wanted: str, names: Collection[str]) -> str | None:
    """The name itself, or the only one that differs from it in case or padding alone."""
    if wanted in names:
        return wanted
    targets = {folded(wanted), f"column {wanted}"}
    matches = [name for name in names if folded(name) in targets]
    return matches[0] if len(matches) == 1 else None


def resolve_name(wanted: str, names: Collection[str], what: str = "column") -> str:
    found = find_name(wanted, names)
    if found is not None:
        return found
    by_folded = {folded(name): name for name in names}
    close = difflib.get_close_matches(folded(wanted), by_folded, n=1)
    hint = f"Did you mean {quoted(by_folded[close[0]])}?" if close else ""
    hint = hint or f"The {what}s are {listed(list(names))}."
    raise ValueError(f"There is no {what} called {quoted(wanted)}. {hint}")


def listed(names: Sequence[str]) -> str:
    return listing(list(map(quoted, names)), _LISTED)
