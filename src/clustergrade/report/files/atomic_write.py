"""Writes a report and the files beside it: all or none, and over nothing but our own output."""

import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from clustergrade.report.files import seal
from clustergrade.utils.phrases import listing

Content = bytes | Callable[[BinaryIO], object]
Location = str | os.PathLike[str]


def check_outputs(paths: Sequence[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, what could not or must not be written. The page is first."""
    sources, foreign = list(inputs), []
    for path in paths:
        with _writing(path):
            _check(path, sources)
            # Nothing is lost with an empty file, such as tempfile makes.
            if path.exists() and path.stat().st_size and not seal.is_ours(path, paths[0]):
                foreign.append(path)
    if foreign:
        it = "it" if len(foreign) == 1 else "them"
        raise ValueError(
            f"{listing(foreign)} would be overwritten, but clustergrade has no record of writing "
            f"what is in {it} now. Move or delete {it}, or write to another place."
        )


def _check(path: Path, sources: list[Path]) -> None:
    target = path.resolve()
    if target.is_dir():
        raise ValueError(f"Cannot write {path}: it is a folder.")
    if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
        raise ValueError(f"{path} is an input and would be overwritten. Write to another place.")
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise ValueError(f"Cannot write {path}: {folder} is a file, not a folder.")
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise ValueError(f"Cannot write {path}: permission denied.")
    if target.exists() and not target.is_file():
        raise ValueError(f"Cannot write {path}: it is not an ordinary file.")


def write_outputs(
    page: Path, html: bytes, others: Mapping[str, Content], inputs: Sequence[Path] = ()
) -> list[Path]:
    """Write the page, and in its folder the ``others`` by name. Returns all their paths.

    Each file is written beside its place, and all are moved in once the last is on disk.
    """
    paths = [page, *(page.parent / name for name in others)]
    check_outputs(paths, inputs)
    drafts = {path: _beside(path) for path in paths}
    try:
        # Files of an earlier run that this one leaves in place are still ours.
        checksums = seal.recorded(page)
        for path in paths[1:]:
            with _writing(path):
                _write(drafts[path], others[path.name], path)
                checksums[path.name] = seal.checksum(drafts[path])
        with _writing(page):
            _write(drafts[page], seal.sealed(html, checksums), page)
        check_outputs(paths, inputs)  # a large file takes long enough for others to write too
        _move_in(drafts)
    finally:
        _remove(drafts.values())
    return paths


def write_file(path: Path, content: bytes, is_ours: Callable[[bytes], bool]) -> None:
    """Write one file whole, over nothing but a file that ``is_ours`` knows by its start."""
    with _writing(path):
        _check(path, [])
        if path.exists() and path.stat().st_size:
            with path.open("rb") as stream:
                if not is_ours(stream.read(4096)):
                    raise ValueError(f"{path} would be overwritten, and is another kind of file.")
        draft = _beside(path)
        try:
            _write(draft, content, path)
            draft.replace(path.resolve())
        finally:
            _remove([draft])


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror or error}.") from error


def _beside(path: Path) -> Path:
    return path.resolve().with_name(f".{uuid.uuid4().hex}.part")


def _write(draft: Path, content: Content, target: Path) -> None:
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("xb") as stream:
        if target.exists():
            shutil.copymode(target, draft)
        if isinstance(content, bytes):
            stream.write(content)
        else:
            content(stream)
        stream.flush()
        os.fsync(stream.fileno())


def _move_in(drafts: dict[Path, Path]) -> None:
    """If a move fails, as over a file that is open in Excel, the earlier ones are undone."""
    # Once the last file is in, there is nothing to undo; so it needs no copy.
    copies = {path: _beside(path) for path in list(drafts)[:-1] if path.exists()}
    try:
        for path, draft in drafts.items():
            with _writing(path):
                if path in copies:
                    shutil.copy2(path, copies[path])
                draft.replace(path.resolve())
    finally:
        moved = [path for path, draft in drafts.items() if not draft.exists()]
        for path in moved if len(moved) < len(drafts) else ():
            if path in copies:
                copies[path].replace(path.resolve())
            else:
                path.resolve().unlink()
        _remove(copies.values())


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
