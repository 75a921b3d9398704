"""Paths as a report may show them. A folder's name tells of its owner, a client or a project."""

import os
import re
from pathlib import PurePath

_ROOT = r"(?:~\w*|[A-Za-z]:|\.\.?)?[/\\]"
# Between quotes a path may hold spaces.
_IN_TEXT = re.compile(
    rf"""(?<=['"]){_ROOT}[^'"]*[/\\]|(?<![^\s'"(=]){_ROOT}[^\s'"]*[/\\]""",
)


def file_name(value: str | os.PathLike[str]) -> str:
    """A path, or "path:column", without its folder. Other text, such as "km/h", stays whole.

    >>> file_name("/home/ann/labels.csv:km/h"), file_name("km/h")
    ('labels.csv:km/h', 'km/h')
    """
    text = os.fspath(value)
    path, colon, column = text.rpartition(":")
    if path[1:] and not _exists(text) and (_exists(path) or re.match(_ROOT, path)):
        return PurePath(path).name + colon + column
    is_path = not isinstance(value, str) or _exists(text) or re.match(_ROOT, text)
    return (PurePath(text).name or text) if is_path else text


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110  # pathlib's raises on a long name


def without_folders(text: str) -> str:
    """Any text, such as an estimator's error, with each rooted path cut down to its last part.

    >>> without_folders("Pipeline(memory='/home/ann lee/cache') failed at 3/4 in /tmp/a/b.py")
    "Pipeline(memory='cache') failed at 3/4 in b.py"
    """
    return _IN_TEXT.sub("", text)
