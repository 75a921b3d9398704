"""How people spell numbers and gaps. The patterns suit both ``re`` and Arrow's RE2."""

import re
import unicodedata

# Compared in lower case, after trimming. Labels are exempt: there, only an empty cell is a gap.
MISSING = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "<na>", "nat", "null", "(null)", "none", "nil"}
    | {"missing", "unknown", "(blank)", "\\n", "?", ".", "..", "...", "-", "--", "---", "–", "—"}
    | {"n/d", "n.d.", "n.d", "k.a.", "k. a.", "n.v.", "s/o", "n/c", "#na", "#nv", "undefined"}
    | {"not available", "not applicable", "no data", "no answer", "(empty)", "(missing)", "[null]"}
    | {"<null>", "(na)", "blank", "empty", ":", "…", "−", "_", "*", "**", "***", "??", "???"}
)
# A spreadsheet's errors in any language (#SPILL!, #WERT!, #¡VALOR!, #N/D, Err:502), an empty amount
# in its accounting format, Eurostat's flagged gaps (": c"), Stata's (.a) and old C's (1.#QNAN).
GAP = (
    r"^(?:#[^ 0-9#][^#]{1,20}[!?]|#[^ 0-9]/[^ 0-9](?: n/a)?|#getting_data|#error|err:[0-9]{3}"
    r"|[$£€¥] *-|- *[$£€¥]|: ?[a-z]{1,3}|\.[a-z]|-?1\.#(?:qnan|ind)0*|-?nan\(ind\))$"
)
# Those that programs write, which the fast paths look for.
USUAL_GAPS = ("", "NA", "N/A", "NaN", "nan", "null", "NULL", "None")

_SYMBOL = "[$¢£¤¥֏؋৳฿៛₠-⃀]"
_CODE = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|BRL|SEK|NOK|DKK|PLN|CZK|Rs\\.?|kr\\.?|Fr\\.?"
_CURRENCY = f"(?:[A-Z]{{0,2}}{_SYMBOL}|{_CODE})"
# A word is a unit only after a space, so that "12A" and "3rd" stay text.
_UNIT = f"(?: *(?:%|‰|{_CURRENCY}|円|元|°[CF]?)| [A-Za-zµμłč][A-Za-złč/]{{0,7}})"
NUMBER = (
    f"^(?P<open>[(+-]?) *(?P<currency>{_CURRENCY}?) *(?P<sign>[(+-]?) *"
    "(?P<digits>(?:[0-9](?:[0-9.,'’ ]*[0-9])?[.]?|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?|[Ii]nf(?:inity)?)"
    f"(?P<unit>{_UNIT}?) *(?P<close>[)-]?)$"
)


def digits_pattern(decimal: str) -> str:
    """Digits with this decimal mark, grouped in threes (or the Indian way) or not at all."""
    group = "[,'’ ]" if decimal == "." else "[.'’ ]"
    whole = f"[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    return f"^(?:(?:{whole})(?:[{decimal}][0-9]*)?(?:[eE][+-]?[0-9]+)?|[Ii]nf(?:inity)?)$"


# Far longer than any number; on long text, Python's matcher can take cubic time.
_LONGEST_NUMBER = 100
_NUMBER, _GAP = re.compile(NUMBER), re.compile(GAP)
_DIGITS = re.compile(f"{digits_pattern('.')}|{digits_pattern(',')}")


def is_missing(cell: str) -> bool:
    cell = cell.strip().lower()
    return cell in MISSING or bool(_GAP.match(cell))


def is_number(cell: str) -> bool:
    if len(cell := cell.strip()) > _LONGEST_NUMBER:
        return False
    found = _NUMBER.match(unicodedata.normalize("NFKC", cell).strip().replace("−", "-"))
    return bool(found and _DIGITS.match(found["digits"]))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)


def quoted(text: str, width: int = 60) -> str:
    """The user's text for a message: short, and with control characters spelled out."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")
