"""Reading and writing users' files: clear errors, and nothing left half-written."""

import io
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from botbench.core.errors import InputError
from botbench.core.limits import MAX_FILE_BYTES

AnyPath = str | os.PathLike[str]


def read_bytes(path: AnyPath, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = _read_up_to(file, limit)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit / 2**20:g} MB")
    return content


def _read_up_to(file: BinaryIO, limit: int) -> bytes:
    """In pieces, since one read would reserve memory for the whole limit."""
    content = io.BytesIO()
    while content.tell() <= limit and content.write(file.read(2**20)):
        pass
    return content.getvalue()


def read_text(path: AnyPath, limit: int = MAX_FILE_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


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
