"""Which values of a descriptive column may be shown to other people."""

import re
from collections.abc import Sequence

# A value that fewer rows share points at them. Statistical offices hide cells under 5 or 10.
LEAST_SHARING = 10
# The medians and shares of fewer rows than this are nearly those rows' own values.
LEAST_DESCRIBED = 5
# Fewer values than this are two capitalised words by chance: "Credit Card", "Bank Transfer".
_LEAST_NAMES, _NAMED_SHARE = 3, 0.75

_PERSON = (
    "customer|client|user|member|patient|person|passenger|student|pupil|employee|staff|owner|"
    "manager|rep|representative|agent|advis[eo]r|sales(?:person|man|woman)|seller|buyer|doctor|"
    "physician|nurse|teacher|driver|author|assignee|contact|holder|supervisor|interviewer|"
    "cashier|operator|technician|consultant|(?:\\w+ed|sold) by|assigned to|kunde|berater"
)
_DETAIL = (
    "e ?mail|(?:tele)?phone|telefon|tel|mobile|cell ?phone|fax|address|adresse|street|login|"
    "password|passport|iban|ssn|ip|dob|birth(?: ?da(?:y|te))?|born|"
    "(?:sur|first|last|full|fore|nick|user|vor|nach)name"
)
# The last word says what a column holds: "customer type" holds no customers.
_PERSONAL_HEADER = re.compile(rf"\b(?:{_PERSON}|{_DETAIL})s?(?: (?:name|id|no|number|\d+))*$")
_NAME_HEADER = re.compile(r"\b(?:names?|nom|prénom|nombre|apellido|nome|naam|namn|navn)\b")
_THING_HEADER = re.compile(
    r"\b(?:city|town|state|country|county|province|region|area|district|territory|market|location|"
    r"store|shop|branch|product|brand|model|plan|tier|category|type|class|group|segment|cluster|"
    r"channel|method|mode|payment|status|level|department|team|campaign|species|industry|"
    r"education|occupation|job|role|source|day|month)\b"
)
# An e-mail address or a handle, a web address, a folder, a network address, or a long number.
_CONTACT = re.compile(
    r"@\w|://|^(?:~|[A-Za-z]:)?[/\\]+\w.*[/\\]|\b\d{1,3}(?:\.\d{1,3}){3}\b|\d(?:[ ()./-]{0,2}\d){6}"
)
# These have as many digits as a telephone number.
_PERIOD_OR_BAND = re.compile(
    r"(?:19|20)\d\d[-/](?:(?:19|20)\d\d|\d\d[-/]\d\d)|\D*\d+(?:000|001) ?- ?\D?\d+(?:000|999)"
)
_ANSWERS = {"", "0", "1", "y", "n", "yes", "no", "true", "false"}


def is_personal(column: str, values: Sequence[str]) -> bool:
    """Whether the column names or reaches people, however many rows share each value.

    >>> is_personal("SalesRep", ["ann", "bo"]), is_personal("customer_type", ["new", "old"])
    (True, False)
    """
    if {value.lower() for value in values} <= _ANSWERS:
        return False
    words = _words(column)
    if is_personal_header(column) or any(map(_is_contact, values)):
        return True
    if _THING_HEADER.search(words):
        return False
    names = sum(map(_is_full_name, values))
    many = names >= max(_LEAST_NAMES, _NAMED_SHARE * len(values))
    return many or bool(_NAME_HEADER.search(words))


def is_personal_header(column: str) -> bool:
    return bool(_PERSONAL_HEADER.search(_words(column)))


def _words(column: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", column))).lower()


def _is_contact(value: str) -> bool:
    return bool(_CONTACT.search(value)) and not _PERIOD_OR_BAND.fullmatch(value)


def _is_full_name(value: str) -> bool:
    """Such as "Ann Lee", "Lee, A." or "Jan van Dijk"."""
    parts = re.sub(r"[.'’-]", "", value).replace(",", " ").split()
    worded = 2 <= len(parts) <= 4 and all(map(str.isalpha, parts))
    return worded and parts[0][0].isupper() and parts[-1][0].isupper()
