"""Numba kernels whose cache stays true.

Numba throws a cached kernel away when the kernel's own file changes, but not when a step or a
constant that it takes from another file does. After an upgrade it would run the old code. So the
name under which a kernel is cached includes a digest of every file of ours that it could draw on.
Nor does Numba's cache tell code with bounds checks (`NUMBA_BOUNDSCHECK=1`) from code without.
"""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from numba import config, njit
from numba.extending import register_jitable

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^from (botbench[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def cached(**options: Any) -> Callable[[Any], Any]:
    """Like `njit(cache=True, **options)`."""

    def compile_once(function: Any) -> Any:
        function.__qualname__ += f"_{_digest(Path(function.__code__.co_filename))}"
        if vars(config)["BOUNDSCHECK"]:  # Set at run time, so type checkers do not know it.
            function.__qualname__ += "_checked"
        return njit(cache=True, **options)(function)

    return compile_once


# Code that allocates nothing can go without reference counts, which are slow to compile and run.
_UNCOUNTED: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = _UNCOUNTED | {"forceinline": True, "no_cpython_wrapper": True}

kernel = cached(**_UNCOUNTED)
"""For a function that Python calls."""
step = register_jitable(**_UNCOUNTED)
"""For a function that only kernels call. It compiles faster, having no wrapper."""
inlined: Callable[[Any], Any] = njit(**_INLINED)
"""For a small step of a hot loop, where passing a tuple of many arrays would cost more."""
view: Callable[[Any], Any] = njit(inline="always")
"""For a step that returns a slice, which needs a counted reference unless it is inlined."""


@cache
def _digest(file: Path) -> str:
    files = [file]
    for known in files:
        files += [imported for imported in _imports(known) if imported not in files]
    return sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:10]


@cache
def _imports(file: Path) -> list[Path]:
    """The files that it imports from. An imported name may itself be a module."""
    candidates = []
    for module, names in _IMPORT.findall(file.read_text("utf-8")):
        place = _ROOT.joinpath(*module.split("."))
        candidates += [place.with_suffix(".py"), place / "__init__.py"]
        candidates += [place / f"{name}.py" for name in re.findall(r"\w+", names)]
    return [candidate for candidate in candidates if candidate.is_file()]
