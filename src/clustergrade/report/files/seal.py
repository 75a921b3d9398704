"""How our own files are recognised: the report's last line holds a checksum of each.

A checksum works for a file of any format, shows every later edit, and moves with the folder.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path

# The page itself goes by no name, so that it may be renamed.
PAGE = ""
_SEAL = re.compile(rb'<!-- clustergrade wrote (\{(?:"[\w. -]*": "[0-9a-f]{64}"(?:, )?)+\}) -->\n')
# The seal is looked for in so many bytes at a file's end.
_TAIL = 4096


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sealed(page: bytes, others: Mapping[str, str] | None = None) -> bytes:
    """``others`` has the checksum of each file beside the page, by its name."""
    checksums = {PAGE: hashlib.sha256(page).hexdigest(), **(others or {})}
    return page + f"<!-- clustergrade wrote {json.dumps(checksums, sort_keys=True)} -->\n".encode()


def recorded(page: Path) -> dict[str, str]:
    """The checksums of the other files that were written with this page."""
    if not page.is_file():
        return {}
    with page.open("rb") as stream:
        stream.seek(max(page.stat().st_size - _TAIL, 0))
        seal = _SEAL.search(stream.read())
    checksums: dict[str, str] = json.loads(seal[1]) if seal else {}
    return {name: each for name, each in checksums.items() if name != PAGE}


def is_ours(path: Path, page: Path) -> bool:
    """Whether the file is as we wrote it, either as this page or together with it."""
    others = recorded(page)
    if path != page:
        return path.name in others and others[path.name] == checksum(path)
    content = page.read_bytes()
    return content == sealed(_SEAL.sub(b"", content), others)
