"""Any PDDL planner program, described in a TOML file."""

import hashlib
import os
import shutil
import sysconfig
import tomllib
from pathlib import Path
from typing import ClassVar

from botbench.core.detour import DetourProblem
from botbench.core.errors import InputError
from botbench.formats.documents import check_format, validated
from botbench.formats.files import AnyPath, naming, read_text
from botbench.planning.backends.planner_run import run_planner
from botbench.planning.backends.recipe import Recipe
from botbench.planning.protocol import Answer, Deadline

FORMAT = 1
MAX_RECIPE_BYTES = 2**16


class CommandPlanner:
    kinds: ClassVar = {"detour"}

    def __init__(self, file: AnyPath, encoding: str | None = None) -> None:
        self._here = Path(file).resolve().parent
        recipe = read_recipe(file, encoding)
        program, *arguments = recipe.command
        self._program = program.replace("{here}", str(self._here))
        self._found = "{python}" if program == "{python}" else self._find(self._program)
        command = [self._found or program, *map(self._anchored, arguments)]
        self._recipe = recipe.model_copy(update={"command": command})
        self.proves_optimality = recipe.optimal and recipe.encoding != "strips-unit"

    @property
    def version(self) -> str:
        """It changes with the program and the files in its command, so stored runs are redone."""
        digest = hashlib.sha256()
        for word in self._recipe.command:
            path = word.replace("{here}", str(self._here))
            if Path(path).is_absolute() and _is_file(path):
                with Path(path).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return f"{self._recipe.version} {digest.hexdigest()[:8]}".strip()

    def unavailable(self) -> str | None:
        if self._found:
            return None
        if _is_file(self._here / self._program):
            return f"{self._program} is not executable; make it so, or name its interpreter first"
        advice = f": {self._recipe.install}" if self._recipe.install else ""
        return f"{self._program} is neither in {self._here} nor on the PATH{advice}"

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        return run_planner(self._recipe, problem, deadline, seed, self._here)

    def _find(self, program: str) -> str | None:
        """Look beside the file, then among this Python's scripts, then on the PATH."""
        beside = shutil.which(str(self._here / os.path.expanduser(program)))  # noqa: PTH111
        if beside or Path(program).name != program:
            return beside
        return shutil.which(program, path=sysconfig.get_path("scripts")) or shutil.which(program)

    def _anchored(self, argument: str) -> str:
        """The planner runs in another folder, so a file beside the recipe needs its whole path."""
        path = self._here / argument
        return str(path) if _is_file(path) else argument


def read_recipe(file: AnyPath, encoding: str | None = None) -> Recipe:
    text = read_text(file, MAX_RECIPE_BYTES)
    with naming(Path(file).name):
        try:
            document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid TOML: {error}") from None
        if type(document.get("format")) is not int or document["format"] < 1:
            raise InputError(f"the first line should be: format = {FORMAT}")
        override = {} if encoding is None else {"encoding": encoding}
        return validated(Recipe, check_format(document, FORMAT) | override)


def _is_file(path: AnyPath) -> bool:
    # Unlike Path.is_file, this says no to an argument that is too long to be a path.
    return os.path.isfile(path)  # noqa: PTH113
