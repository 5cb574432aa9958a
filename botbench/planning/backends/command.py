"""Any PDDL planner program, described in a TOML file."""

from pathlib import Path
from typing import ClassVar

from botbench.core.detour import DetourProblem
from botbench.formats.commands import anchored, find_program, read_toml, why_not_found
from botbench.formats.documents import validated
from botbench.formats.files import AnyPath, naming
from botbench.planning.backends.planner_run import run_planner
from botbench.planning.backends.recipe import Recipe
from botbench.planning.protocol import Answer, Deadline

FORMAT = 1


class CommandPlanner:
    kinds: ClassVar = {"detour"}

    def __init__(self, file: AnyPath, encoding: str | None = None) -> None:
        self._here = here = Path(file).resolve().parent
        recipe = read_recipe(file, encoding)
        program, *arguments = recipe.command
        self._program = program.replace("{here}", str(here))
        self._found = program if program == "{python}" else find_program(self._program, here)
        command = [self._found or program, *(anchored(word, here) for word in arguments)]
        self._recipe = recipe.model_copy(update={"command": command})
        self.proves_optimality = recipe.optimal and recipe.encoding != "strips-unit"
        self.version, self.scope = recipe.version, recipe.scope

    def unavailable(self) -> str | None:
        if self._found:
            return None
        advice = f": {self._recipe.install}" if self._recipe.install else ""
        return why_not_found(self._program, self._here) + advice

    def solve(self, problem: DetourProblem, deadline: Deadline, seed: int) -> Answer:
        return run_planner(self._recipe, problem, deadline, seed, self._here)


def read_recipe(file: AnyPath, encoding: str | None = None) -> Recipe:
    document = read_toml(file, FORMAT) | ({} if encoding is None else {"encoding": encoding})
    with naming(file):
        return validated(Recipe, document)
