"""An experiment's progress on standard error, and with --json its runs on standard output."""

import sys
from typing import Self

from rich import progress as bars
from rich.console import Console

from botbench.cli.output import print_json
from botbench.experiments.progress import Progress
from botbench.experiments.results.records import BotRun, Experiment, SolverRun, as_json


class ProgressBar(Progress):
    """A live bar on a terminal. In a log, a line whenever a batch of runs starts."""

    def __init__(self, prints_json: bool) -> None:
        self._prints_json = prints_json
        self._console = Console(stderr=True, markup=False, emoji=False, highlight=False)
        # JSON lines on the same terminal would tear a live bar.
        self._live = self._console.is_terminal and not (prints_json and sys.stdout.isatty())
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=self._console,
            refresh_per_second=2,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting", total=None)
        self._done = self._reused = self._total = 0
        self._swept: dict[str, object] = {}

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if self._live:
            self._bar.stop()
        if error_type is None and self._reused:
            self.note(f"{self._reused:,} of {self._done:,} runs were already in the store")

    def begin(self, experiment: Experiment) -> None:
        self._swept = {"settings": experiment.conditions["settings"]} if experiment.sweep else {}

    def expect(self, runs: int) -> None:
        self._total = runs
        self._bar.update(self._task, total=runs)

    def stage(self, doing: str) -> None:
        self._bar.update(self._task, description=doing)

    def running(self, title: str) -> None:
        self.stage(f"{title}: running")
        if not self._live:
            filled = "#" * (20 * self._done // self._total)
            self.note(f"[{filled:<20}] {self._done}/{self._total} {title}")

    def note(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def result(self, run: SolverRun | BotRun, reused: bool) -> None:
        self._done += 1
        self._reused += reused
        self._bar.advance(self._task)
        if self._prints_json:
            print_json(as_json(run) | self._swept)
