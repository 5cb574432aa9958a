"""Reading and writing users' files: clear errors, and nothing left half-written."""

import gzip
import io
import math
import os
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from botbench.core.errors import InputError
from botbench.core.limits import MAX_FILE_BYTES

AnyPath = str | os.PathLike[str]

_GZIP = b"\x1f\x8b"
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "latin_1"]
"""The first two need a byte-order mark. The others agree on every digit and English letter."""


def read_bytes(path: AnyPath, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file or a pipe, unpacked if it is gzipped. The limit holds for what it unpacks to."""
    content = io.BytesIO()
    try:
        with Path(path).open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            # In pieces, since one read would reserve memory for the whole limit.
            while content.tell() <= limit and content.write(source.read(2**20)):
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip file is damaged or cut off ({error})") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if content.tell() > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 2**20:g} MB")
    return content.getvalue()


def read_text(path: AnyPath, limit: int = MAX_FILE_BYTES) -> str:
    content = read_bytes(path, limit)
    with naming(path):
        return as_utf8(content).decode()


def as_utf8(content: bytes) -> bytes:
    """Text in the first of our encodings that fits it, without its byte-order mark."""
    if content.startswith(b"PK\x03\x04"):
        raise InputError("a zip archive, such as a workbook or a .npz; save the table as CSV")
    if not content.isascii():  # ASCII is UTF-8 already, and the library takes 30 ms to load.
        from charset_normalizer import from_bytes

        fits = from_bytes(
            content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        content = str(min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding))).encode()
    if b"\0" in content:
        raise InputError("not a text file, or UTF-16 without a byte-order mark; save it as UTF-8")
    return content


@contextmanager
def replacing(path: AnyPath) -> Iterator[Path]:
    """Yield a draft to write to. It takes the place of `path` only if the block succeeds."""
    target = Path(path)
    draft = target.parent / f".{uuid.uuid4().hex}{target.suffix}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None


def write_text(path: AnyPath, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put a file's name, or another place, in front of any input error from the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def check_folder(out: AnyPath | None) -> None:
    """Find out before the work, and not after it, that its results cannot be saved."""
    if out is None:
        return
    try:
        folder = next(path for path in (Path(out), *Path(out).absolute().parents) if path.exists())
        if not folder.is_dir():
            raise InputError(f"{out}: cannot write there: {folder.name} is a file, not a folder")
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{out}: cannot write there: {error.strerror}") from None
