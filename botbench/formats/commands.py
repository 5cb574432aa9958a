"""TOML files that describe a program by its command line: `planner.toml` and `bot.toml`."""

import os
import re
import shlex
import shutil
import sysconfig
import tomllib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from botbench.core.errors import InputError, did_you_mean
from botbench.formats.documents import check_format
from botbench.formats.files import AnyPath, naming, read_text

MAX_TOML_BYTES = 2**16
PLACEHOLDER = re.compile(r"\{(\w+)\}")


def read_toml(file: AnyPath, newest: int) -> dict[str, Any]:
    """Its keys but `format`, if this release reads that format."""
    text = read_text(file, MAX_TOML_BYTES)
    with naming(file):
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid TOML: {error}") from None
        if type(document.get("format")) is not int or document["format"] < 1:
            raise InputError(f"the first line should be: format = {newest}")
        return check_format(document, newest)


def split_command(command: Any) -> Any:
    """A command is a line or a list of words. A line from a web page may have no-break spaces."""
    is_line = isinstance(command, str)
    return shlex.split(command.replace("\N{NO-BREAK SPACE}", " ")) if is_line else command


def check_command(words: list[str], placeholders: Collection[str]) -> list[str]:
    """Raises `ValueError`, as a pydantic validator should."""
    for name in PLACEHOLDER.findall(" ".join(words)):
        if name not in placeholders:
            raise ValueError(f"unknown {{{name}}}; {did_you_mean(name, placeholders)}")
    for word in {"<", ">", ">>", "2>&1", "|", "&&", ";"} & set(words):
        raise ValueError(f"there is no shell to read {word}; put that part in a script")
    return words


def fill(word: str, values: Mapping[str, object]) -> str:
    return PLACEHOLDER.sub(lambda name: str(values[name[1]]), word)


def find_program(program: str, here: Path) -> str | None:
    """Look beside the file, then among this Python's scripts, then on the PATH."""
    beside = shutil.which(str(here / os.path.expanduser(program)))  # noqa: PTH111
    if beside or Path(program).name != program:
        return beside
    return shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)


def why_not_found(program: str, here: Path) -> str:
    if is_file(here / program):
        return f"{program} is not executable; make it so, or name its interpreter first"
    return f"{program} is neither in {here} nor on the PATH"


def anchored(argument: str, here: Path) -> str:
    """The program runs in another folder, so a file beside the TOML file needs its whole path."""
    return str(here / argument) if is_file(here / argument) else argument


def is_file(path: AnyPath) -> bool:
    # Unlike Path.is_file, this says no to an argument that is too long to be a path.
    return os.path.isfile(path)  # noqa: PTH113
