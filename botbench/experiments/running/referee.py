"""A plan can be checked, but a proof cannot. So our own solver tries to refute a plug-in's."""

from dataclasses import replace

from botbench.core.rules import THINKING_SECONDS
from botbench.experiments.results.comparison import grouped
from botbench.experiments.results.records import REFEREE, SolverRun
from botbench.experiments.running.runner import Runner
from botbench.experiments.running.solver_entrant import SolverEntrant, solver_entrants
from botbench.families.generated import find_family
from botbench.planning.registry import resolve
from botbench.supervisor.worker import DEFAULT_MEMORY_MB

_PROOFS = ("optimal", "unsolvable")


def referee_runs(
    runner: Runner, entrants: list[SolverEntrant], runs: list[SolverRun]
) -> list[SolverRun]:
    """Runs on the instances with a plug-in's claim that no built-in solver has settled."""
    plugins = {each.contender.name for each in entrants if not each.snapshots[0].plugin.is_ours}
    claimed = {(run.size, run.seed) for run in runs if run.solver in plugins and _claims(run)}
    settled = {
        (run.size, run.seed) for run in runs if run.solver not in plugins and run.status in _PROOFS
    }
    if claimed <= settled:
        return []
    family = runner.experiment.levels
    referee = _referee(find_family(family).problem_kind)
    runner.admit(referee)
    return [
        SolverRun(solver=REFEREE, family=family, size=size, seed=done.instance.seed, **done.record)
        for size, places in grouped(sorted(claimed - settled), lambda place: place[0]).items()
        for done in runner.run(
            [referee], size, [seed for _, seed in places], f"checking the claims at size {size}"
        )
    ]


def _claims(run: SolverRun) -> bool:
    return run.status in _PROOFS or bool(run.bound)


def _referee(kind: str) -> SolverEntrant:
    spec = replace(resolve("auto"), name=REFEREE)
    [referee] = solver_entrants(
        [spec], kind, encoding=None, budget=THINKING_SECONDS, memory_mb=DEFAULT_MEMORY_MB, seeds=1
    )
    return referee
