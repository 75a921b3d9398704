"""The order of answers that are given in words: "agree", "once a week", "18-24"."""

import re
from collections.abc import Sequence

_NEUTRAL = "neutral|undecided|neither.*|not sure"
# The steps of each scale, from low to high.
_SCALES = [
    ["0|n|no|false|f", "1|y|yes|true|t"],
    [
        *("(strongly|completely|totally) disagree", "disagree", "(somewhat|slightly) disagree"),
        *(_NEUTRAL, "(somewhat|slightly) agree", "agree", "(strongly|completely|totally) agree"),
    ],
    *(
        [
            *(f"(very|extremely) (un|dis){word}|not at all {word}", f"(un|dis|not ){word}"),
            *(f"(somewhat|slightly) (un|dis){word}", _NEUTRAL, f"slightly {word}"),
            *(f"(somewhat|moderately|fairly) {word}", word, f"very {word}", f"extremely {word}"),
        ]
        for word in ("satisfied", "likely", "important", "happy", "interested")
    ),
    [
        "never",
        "rarely|seldom",
        "occasionally",
        "sometimes",
        "often|frequently",
        "usually|very often",
        "always",
    ],
    [
        *("never", "yearly|annually|once a year", "quarterly|every three months"),
        *("monthly|once a month", "fortnightly|every two weeks", "weekly|once a week"),
        *("(more than once|several times) a week", "daily|every day"),
    ],
    ["none", "very low", "low|small", "medium|moderate|average|mid", "high|large", "very high"],
    [
        "very (poor|bad)|terrible",
        "poor|bad",
        "fair",
        "average|neutral|ok",
        "good",
        "very good",
        "excellent",
    ],
]
# A number with little else: "3+", "<18", "18-24", "2 years", "5 - very good", "I love it!+5".
_NUMBERED = re.compile(
    r"(?:(?P<below><|under|less than|up to)|(?P<above>>|over|more than)|.*[a-z!] ?(?=[+-]\d$))?"
    r" ?[$£€]?(?P<number>[+-]?\d[\d,]*(?:\.\d+)?)(?:[k+ –-].*)?"
)


def in_order(answers: Sequence[str]) -> list[str] | None:
    """Lower-case answers from low to high, or None if they are not the steps of one scale.

    >>> in_order(["agree", "strongly disagree", "neutral"]), in_order(["red", "low"])
    (['strongly disagree', 'neutral', 'agree'], None)
    """
    for steps in _SCALES:
        places = {
            at: answer
            for answer in answers
            for at, step in enumerate(steps)
            if re.fullmatch(step, answer.replace("_", " "))
        }
        if len(set(places.values())) == len(answers):
            return [places[at] for at in sorted(places)]
    numbers = {
        (float(m["number"].replace(",", "")), bool(m["above"]) - bool(m["below"])): answer
        for answer in answers
        if (m := _NUMBERED.fullmatch(answer))
    }
    # "6 months" and "1 year" do not sort by their numbers.
    units = {unit for answer in answers for unit in re.findall("day|week|month|year", answer)}
    ordered = len(numbers) == len(answers) and len(units) < 2
    return [numbers[key] for key in sorted(numbers)] if ordered else None
