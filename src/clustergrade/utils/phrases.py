"""Counts and lists as every layer's messages word them."""

from collections.abc import Sequence


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Sequence[object], limit: int | None = None) -> str:
    """Items joined as in a sentence.

    >>> listing("abc"), listing("abcde", limit=2)
    ('a, b and c', 'a, b and 3 more')
    """
    kept = len(items) if limit is None or len(items) <= limit + 1 else limit
    shown = [*map(str, items[:kept]), *[f"{len(items) - kept:,} more"] * (kept < len(items))]
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)
