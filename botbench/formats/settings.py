"""Settings as people type them: `Key = Value` files, and `--set KEY=VALUE`."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from botbench.core.errors import InputError
from botbench.formats.files import AnyPath, read_text

MAX_INI_BYTES = 2**20

Configs = AnyPath | Sequence[AnyPath]

_SECTION = re.compile(r"\[[^\]]*\]\s*([#;].*)?")
_QUOTED = re.compile(r"""(["'])(.*?)\1\s*([#;].*)?""")
_COMMENT = re.compile(r"[#;]|\s//")


class Setting(str):
    """A value's text, which remembers where it was typed so that an error can point there."""

    place = "--set"
    in_file = False


def fold(key: str) -> str:
    """What is left of a key when letter case and underscores do not count."""
    return key.replace("_", "").lower()


def read_settings(
    configs: Configs | None = None, assignments: Iterable[str] | None = None
) -> dict[str, str]:
    """Later files override earlier ones, and assignments override the files."""
    files = [configs] if isinstance(configs, str | os.PathLike) else configs or ()
    pairs = [pair for file in files for pair in _read_ini(file)]
    typed: dict[str, str] = {}
    for key, value in (_split(assignment, "--set") for assignment in assignments or ()):
        if typed.setdefault(fold(key), value) != value:
            raise InputError(f"--set: {key:.60} is given two values; keep one of them")
        pairs.append((key, Setting(value)))
    return dict({fold(key): (key, value) for key, value in pairs}.values())


def _read_ini(path: AnyPath) -> list[tuple[str, Setting]]:
    pairs = []
    first_lines: dict[str, int] = {}
    for number, untrimmed in enumerate(re.split(r"\r\n?|\n", read_text(path, MAX_INI_BYTES)), 1):
        line, place = untrimmed.strip(), f"{path}, line {number}"
        if not line or line.startswith(("#", ";", "//")) or _SECTION.fullmatch(line):
            continue
        key, text = _split(line, place)
        first = first_lines.setdefault(fold(key), number)
        if first != number:
            raise InputError(f"{place}: {key:.60} is already set on line {first}; keep one of them")
        text = _without_comment(text)
        if fold(key) == "layout" and text:
            text = str(Path(path).parent / text.replace("\\", "/"))
        value = Setting(text)
        value.place, value.in_file = place, True
        pairs.append((key, value))
    return pairs


def _split(line: str, place: str) -> tuple[str, str]:
    key, equals, value = line.partition("=")
    if not equals or not key.strip() or "\0" in line:
        raise InputError(f"{place}: expected Key = Value, not {line[:60]!r}")
    return key.strip(), value.strip()


def _without_comment(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[2] if quoted else _COMMENT.split(text, maxsplit=1)[0].strip()
