"""Compressed files, unpacked no further than memory allows."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable

from clustergrade.inputs.arrays.limits import check_unpacked_size

ZIP = b"PK\x03\x04"
_OPENERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
# Enough to judge the ratio of compression, and unpacked in a fraction of a second.
_STEP = 64 * 2**20
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)


def unpack(data: bytes) -> bytes:
    """The content of a gzip, bzip2, xz or one-file zip archive; anything else as it is."""
    try:
        if data.startswith(ZIP):
            return _unzip(data)
        for signature, opener in _OPENERS.items():
            if data.startswith(signature):
                return _inflate(data, opener)
    except DAMAGE as error:
        raise ValueError(
            f"The compressed file or workbook is truncated or damaged ({error}). Copy it again."
        ) from error
    return data


def _inflate(data: bytes, opener: Callable[[io.BytesIO], io.BufferedIOBase]) -> bytes:
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    with opener(packed) as stream:
        while unpacked.write(stream.read(_STEP)):
            # The size so far, projected to the whole file, refuses before the work is done.
            check_unpacked_size(unpacked.tell() * len(data) / packed.tell())
    return unpacked.getvalue()


def _unzip(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if "[Content_Types].xml" in names or "mimetype" in names:
            return data  # a workbook
        names = [name for name in names if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise ValueError(f"The archive holds {len(names)} files. Unpack it and name one.")
        try:
            return archive.read(names[0])
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise ValueError(f"The archive cannot be opened ({error}). Unpack it.") from error
