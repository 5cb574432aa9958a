"""One run of a planner program: write its input, watch for plans, and say what it has shown."""

import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import psutil

from botbench.core.check import check_plan
from botbench.core.detour import DetourProblem, Step
from botbench.core.errors import Failure, IllegalPlan, InputError
from botbench.core.limits import MAX_BUDGET_SECONDS
from botbench.formats.commands import fill
from botbench.formats.files import read_text
from botbench.pddl.ground import GroundTask, ground, sas_text
from botbench.pddl.parts import TooLarge
from botbench.pddl.plan_reader import cheapest_plan
from botbench.pddl.writer import write_pddl
from botbench.planning.backends.costs import fit_costs
from botbench.planning.backends.recipe import Recipe
from botbench.planning.protocol import Answer, Deadline

NEEDS_STRIPS = "this planner needs a STRIPS encoding, not numeric"
_POLL_SECONDS = 0.005
_READING_SHARE = 0.05
_SHOWN_CHARACTERS = 8000
_KEPT_BYTES = 16 * 2**20
_DRAIN_SECONDS = 0.2
"""How long to wait for the last output, as a detached child may hold the pipe open for ever."""
_FILES = {"domain": "domain.pddl", "problem": "problem.pddl", "sas": "task.sas", "plan": "plan"}

Grounder = Callable[[DetourProblem], GroundTask]


def run_planner(
    recipe: Recipe,
    problem: DetourProblem,
    deadline: Deadline,
    seed: int,
    here: Path = Path(),
    grounder: Grounder = ground,
) -> Answer:
    if recipe.uses("sas") and recipe.encoding == "numeric":
        return Answer("unsupported", message=NEEDS_STRIPS)
    # Planners leave files in their working folder and trip over one another's.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            run = _PlannerRun(recipe, problem, deadline, Path(folder))
            run.write_input(grounder)
            return run.answer(seed % 2**31, here)
        except TooLarge as error:
            return Answer("unsupported", message=str(error))


class _PlannerRun:
    def __init__(
        self, recipe: Recipe, problem: DetourProblem, deadline: Deadline, folder: Path
    ) -> None:
        self.began = time.perf_counter()
        self.recipe, self.problem, self.deadline, self.folder = recipe, problem, deadline, folder
        self.fitted = fit_costs(problem, recipe.cost_limit)
        self.plan_files = recipe.plan or ("plan*" if recipe.uses("plan") else None)
        self.seen: set[tuple[Path, int, int]] = set()
        self.bytes_read, self.next_reading = 0, 0.0
        self.best: list[Step] | None = None
        self.best_cost = math.inf
        self.fault = ""
        self.stats: dict[str, Any] = {}

    def answer(self, seed: int, here: Path) -> Answer:
        stdin = self.folder / _FILES[self.recipe.stdin.strip("{}")] if self.recipe.stdin else None
        started = time.perf_counter()
        with _RunningProgram(self.arguments(seed, here), self.folder, stdin, seed) as program:
            exit_code = self.watch(program)
        log = program.log
        print(log[-_SHOWN_CHARACTERS:], end="", flush=True)
        self.stats["search_seconds"] = time.perf_counter() - started
        if exit_code is not None:  # Before its end, a log has the figures of part of the search.
            self.stats |= self.recipe.read_stats(log)
        elapsed = time.perf_counter() - self.began
        self.stats["encode_seconds"] = max(0, elapsed - self.stats["search_seconds"])
        if self.best is None:
            return self.without_plan(exit_code, log)
        proved = self.recipe.optimal and exit_code == 0 and self.recipe.encoding != "strips-unit"
        optimal = proved and self.fitted.keeps_optimality(self.best)
        return Answer("optimal" if optimal else "feasible", self.best, stats=self.stats)

    def write_input(self, grounder: Grounder) -> None:
        problem, encoding = self.fitted.problem, self.recipe.encoding
        if self.recipe.uses("problem"):
            write_pddl(problem, self.folder, encoding)
        if self.recipe.uses("sas"):
            text = sas_text(grounder(problem), action_costs=encoding == "strips")
            (self.folder / _FILES["sas"]).write_bytes(text.encode())

    def arguments(self, seed: int, here: Path) -> list[str]:
        seconds = math.ceil(min(self.deadline.remaining(), MAX_BUDGET_SECONDS))
        values = _FILES | {
            "seconds": str(max(1, seconds)),
            "seed": str(seed),
            "python": sys.executable,
            "here": str(here),
        }
        return [fill(word, values) for word in self.recipe.command]

    def watch(self, program: "_RunningProgram") -> int | None:
        """Hand over each better plan as it appears, until the program or the time ends."""
        while True:
            exit_code = program.wait(min(_POLL_SECONDS, self.deadline.remaining()))
            ended = exit_code is not None or self.deadline.remaining() == 0
            if self.plan_files:
                self.read_plan_files(self.plan_files)
            else:
                self.read_printed_plans(program, ended)
            if ended:
                return exit_code

    def read_printed_plans(self, program: "_RunningProgram", ended: bool) -> None:
        """The planner shares our core, so a long log is read less often."""
        began = time.perf_counter()
        if program.byte_count > self.bytes_read and (ended or began >= self.next_reading):
            self.bytes_read = program.byte_count
            self.consider(program.log, is_log=True)
            self.next_reading = began + (time.perf_counter() - began) / _READING_SHARE

    def read_plan_files(self, pattern: str) -> None:
        for path in sorted(self.folder.glob(pattern)):
            try:
                status = path.stat()
                if (state := (path, status.st_size, status.st_mtime_ns)) not in self.seen:
                    self.seen.add(state)
                    self.consider(read_text(path), is_log=False)
            except (OSError, InputError) as error:
                self.fault = str(error)

    def consider(self, text: str, is_log: bool) -> None:
        """A faulty plan may be half written, so it is held against the planner only at the end."""
        try:
            plan = cheapest_plan(self.problem, text)
            if plan is None and not is_log:
                raise IllegalPlan(f"the plan file holds no action: {text.strip()!r:.60}")
        except (InputError, IllegalPlan) as fault:
            self.fault = str(fault) if text.strip() else ""
            return
        if plan is not None and (cost := check_plan(self.problem, plan).cost) < self.best_cost:
            self.best, self.best_cost = plan, cost
            self.deadline.offer(plan)

    def without_plan(self, exit_code: int | None, log: str) -> Answer:
        if exit_code is None:
            return Answer("timeout", stats=self.stats)
        outcome = self.recipe.outcome(exit_code, log)
        if outcome == "out_of_memory":
            raise MemoryError("the planner ran out of memory")
        if outcome:
            return Answer(outcome, stats=self.stats)
        if exit_code != 0:
            last_words = " ".join(log.strip().splitlines()[-2:])[-300:]
            raise Failure(f"the planner ended with exit code {exit_code}: {last_words}")
        if self.fault:
            raise IllegalPlan(self.fault)
        return Answer("gave_up", message="the planner ended without a plan", stats=self.stats)


class _RunningProgram:
    """A child process, and the end of what it prints."""

    def __init__(self, arguments: list[str], folder: Path, stdin: Path | None, seed: int) -> None:
        with (stdin or Path(os.devnull)).open("rb") as source:
            self._process = subprocess.Popen(
                arguments,
                cwd=folder,
                # Without this, a planner in Python breaks ties differently in every run.
                env=os.environ | {"PYTHONHASHSEED": str(seed)},
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
            )
        self._printed, self.byte_count = bytearray(), 0
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def log(self) -> str:
        return bytes(self._printed).decode(errors="replace")

    def wait(self, seconds: float) -> int | None:
        """The exit code, or None if the program is still running after that time."""
        try:
            exit_code = self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None
        self._reader.join(_DRAIN_SECONDS)
        return exit_code

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process.poll() is not None:
            return
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        self._process.kill()
        self._process.wait()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe:
            while chunk := pipe.read(2**16):
                self._printed += chunk
                del self._printed[:-_KEPT_BYTES]
                self.byte_count += len(chunk)
