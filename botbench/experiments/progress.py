"""How an experiment tells its caller what it is doing."""

from botbench.experiments.results.records import BotRun, Experiment, SolverRun


class Progress:
    """Ignores everything. Subclass it to follow an experiment."""

    def begin(self, experiment: Experiment) -> None:
        """An experiment starts. Several sources, a suite or a sweep make several."""

    def expect(self, runs: int) -> None:
        """The number of runs in all. It falls as solvers drop out."""

    def stage(self, doing: str) -> None:
        """Untimed work starts."""

    def running(self, title: str) -> None:
        """A batch of timed runs starts."""

    def note(self, message: str) -> None:
        """Something that the user should read."""

    def result(self, run: SolverRun | BotRun, reused: bool) -> None:
        """A run has been stored, or was found in the store."""
