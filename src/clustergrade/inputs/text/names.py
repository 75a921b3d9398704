"""Names of columns: made unique, looked up forgivingly, read for their meaning, and listed."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence

from clustergrade.inputs.text.patterns import quoted
from clustergrade.utils.phrases import listing

# A message lists this many names; more would bury its point.
_LISTED = 8
THINGS = (
    "customer|cust|client|user|account|acct|member|patient|person|passenger|student|employee|"
    "subject|respondent|sample|case|record|row|order|invoice|ticket|transaction|session|product|"
    "item|store|card|policy|serial|phone|code|kunden"
)
_IDENTIFIER_NAME = re.compile(
    r"(^| )(id|uuid|guid|identifier|sku|isbn|ean|ssn|zip|zipcode|postcode|(zip|post|postal) code)$"
    rf"|^id |(^| )({THINGS}) ?(id|key|code|no|nr|num|number|nummer|#)$"
    r"|^(#|tele ?phone|phone|customer|client|user|patient|subject|respondent)$"
)
_PERSON_KEY = re.compile(
    r"^(customer|cust|client|user|account|member|patient|household|buyer|shopper|kunden)"
    r" ?((unique )?id|key|code|no|nr|num|number|nummer|name|#)?$"
)
_OUTCOME_NAME = re.compile(r"^(is |has )?(churn(ed)?|attrition|exited|target|outcome)( flag)?$")
_LABEL_NAME = re.compile(
    r"(^| )(clusters?|segment|labels?)( id| labels?| k? ?\d+)?$"
    r"|(^| )(k ?means|h?dbscan|gmm|leiden|louvain|agglomerative)(\d| |$)"
)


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


def words_of(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=#)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|#", spaced.lower()))


def is_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.search(words_of(name)))


def is_person_key(name: str) -> bool:
    return bool(_PERSON_KEY.search(words_of(name)))


def is_outcome_name(name: str) -> bool:
    return bool(_OUTCOME_NAME.search(words_of(name)))


def is_label_name(name: str) -> bool:
    return bool(_LABEL_NAME.search(words_of(name)))


def listed(names: Sequence[str]) -> str:
    return listing(list(map(quoted, names)), _LISTED)
