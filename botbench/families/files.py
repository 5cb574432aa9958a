"""Problems, levels and TSPLIB instances in the user's own files and folders."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from botbench.core.errors import InputError
from botbench.families.generated import FAMILIES
from botbench.families.protocol import GROUP
from botbench.planning.plugins import installed

Content = TypeVar("Content")

_PROBLEM_SUFFIXES = (".json", ".tsp", ".atsp", ".csv", ".tsv", ".npy")
_DOUBTFUL_SUFFIXES = ("", ".txt", ".dat")
"""In a folder, such a file may be a problem or a note, so it is passed over if it is no problem."""
_MOST_NAMED = 10


def is_file_source(name: Any) -> bool:
    """A word that is neither a family nor a file is taken for a misspelt family."""
    if not isinstance(name, str):
        return isinstance(name, os.PathLike)
    if re.search(r"\.py(:|$)", name) or name.partition("[")[0] in (*FAMILIES, *installed(GROUP)):
        return False
    return bool(name) and (os.path.lexists(name) or any(sign in name for sign in "./\\"))


def read_each(
    paths: list[Path], read: Callable[[Path], Content], tell: Callable[[str], None]
) -> Iterator[tuple[Path, Content]]:
    """The files, and the problems in the folders. All that cannot be read are named at the end."""
    mistakes, passed_over, count = [], [], 0
    named = set(paths)
    for file in dict.fromkeys(file for path in paths for file in _files_in(path)):
        suffix = Path(file.name.lower().removesuffix(".gz")).suffix
        is_expected = file in named or suffix in _PROBLEM_SUFFIXES
        if not is_expected and suffix not in _DOUBTFUL_SUFFIXES:
            passed_over.append(str(file))
            continue
        try:
            yield file, read(file)
            count += 1
        except InputError as error:
            if is_expected:
                mistakes.append(str(error))
            else:
                passed_over.append(str(file))
    if mistakes:
        raise InputError(_first_few(mistakes, "; "))
    if not count:
        raise InputError(f"{paths[0]}: no problem, level or TSPLIB file is there")
    if passed_over:
        tell(f"not taken for problems: {_first_few(passed_over, ', ')}")


def _files_in(path: Path) -> Iterator[Path]:
    """Hidden files are left out, and so are the results of experiments."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}")

    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path, onerror=refuse):
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not name.startswith((".", "__"))
            and not Path(folder, name, "results.sqlite").exists()
        ]
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def _first_few(texts: list[str], separator: str) -> str:
    more = [f"and {len(texts) - _MOST_NAMED:,} more"] if len(texts) > _MOST_NAMED else []
    return separator.join(texts[:_MOST_NAMED] + more)
