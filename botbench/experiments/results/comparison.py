"""What the runs of a comparison say: who got how deep, how well, and who is wrong."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from botbench.experiments.results.records import Contender, SolverRun

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
Place = tuple[int, int]
"""An instance's size and seed."""


@dataclass(frozen=True)
class Contradiction:
    """A claim that a checked plan refutes."""

    solver: str
    size: int
    seed: int
    claim: str
    witness: str
    cost: float

    def __str__(self) -> str:
        return (
            f"size {self.size}, seed {self.seed}: {self.solver} claims {self.claim}, "
            f"but {self.witness} has a valid plan of cost {self.cost:.15g}"
        )


@dataclass(frozen=True)
class Best:
    """The cheapest known plan of an instance."""

    cost: float
    finder: str
    proved: bool

    def gap(self, cost: float) -> float:
        """The share by which a plan is dearer."""
        return (cost - self.cost) / (self.cost or 1)


@dataclass(frozen=True)
class SolverStanding:
    """One solver's line of the table."""

    solver: Contender
    runs: list[SolverRun]
    deepest: int | None
    """The last size before its first failure, with every seed solved."""
    failure: SolverRun | None
    """None if it never failed, which makes `deepest` a lower limit."""
    deepest_proved: int | None
    gaps: dict[Place, float]
    """For each solved instance, the share by which its plan is dearer than the best known."""
    contradicted: bool


@dataclass(frozen=True)
class Comparison:
    family: str
    standings: list[SolverStanding]
    """The deepest first."""
    contradictions: list[Contradiction]
    best: dict[Place, Best]
    report: Path | None = None
    chart: Path | None = None
    size_name: str = "size"

    @property
    def runs(self) -> list[SolverRun]:
        return [run for standing in self.standings for run in standing.runs]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def summarise_comparison(
    family: str, solvers: Sequence[Contender], runs: Sequence[SolverRun]
) -> Comparison:
    by_place = grouped(runs, lambda run: (run.size, run.seed))
    best = {
        place: cheapest for place, rivals in by_place.items() if (cheapest := _cheapest(rivals))
    }
    contradictions = [
        Contradiction(run.solver, *place, claim, best[place].finder, best[place].cost)
        for place in sorted(best)
        for run in by_place[place]
        if (claim := _false_claim(run, best[place].cost))
    ]
    by_solver = grouped(runs, lambda run: run.solver)
    wrong = {each.solver for each in contradictions}
    standings = [
        _standing(solver, by_solver[solver.name], best, solver.name in wrong)
        for solver in solvers
        if solver.name in by_solver
    ]
    return Comparison(family, sorted(standings, key=_rank), contradictions, best)


def _dearer(value: float | None, cost: float) -> bool:
    if value is None or value <= cost:
        return False
    exact = value == int(value) and cost == int(cost)
    return exact or not math.isclose(value, cost, rel_tol=1e-9)


def _cheapest(runs: list[SolverRun]) -> Best | None:
    plans = [(run.cost, run.solver) for run in runs if run.solved and run.cost is not None]
    if not plans:
        return None
    cost, finder = min(plans, key=lambda plan: plan[0])
    return Best(cost, finder, any(_proves(run, cost) for run in runs))


def _proves(run: SolverRun, cheapest: float) -> bool:
    return run.status == "optimal" and not _dearer(run.cost, cheapest)


def _false_claim(run: SolverRun, cheapest: float) -> str | None:
    if run.status == "unsolvable":
        return "that there is no plan"
    if run.status == "optimal" and _dearer(run.cost, cheapest):
        return f"that {run.cost:.15g} is optimal"
    if _dearer(run.bound, cheapest):
        return f"a lower bound of {run.bound:.15g}"
    return None


def _standing(
    solver: Contender, runs: list[SolverRun], best: dict[Place, Best], contradicted: bool
) -> SolverStanding:
    runs = sorted(runs, key=lambda run: (run.size, run.seed))
    rungs = grouped(runs, lambda run: run.size)

    def climbed(passes: Callable[[SolverRun], bool]) -> int | None:
        fell_at = next((run.size for run in runs if not passes(run)), math.inf)
        complete = (size for size, rung in rungs.items() if len(rung) >= solver.seeds)
        return max((size for size in complete if size < fell_at), default=None)

    return SolverStanding(
        solver=solver,
        runs=runs,
        deepest=climbed(lambda run: run.solved),
        failure=next((run for run in runs if not run.solved), None),
        deepest_proved=climbed(
            lambda run: run.solved and _proves(run, best[run.size, run.seed].cost)
        ),
        gaps={
            (run.size, run.seed): best[run.size, run.seed].gap(run.cost)
            for run in runs
            if run.solved and run.cost is not None
        },
        contradicted=contradicted,
    )


def _rank(standing: SolverStanding) -> tuple[float, ...]:
    return (
        1 if standing.deepest is None else -standing.deepest,
        -(standing.deepest_proved or 0),
        max(standing.gaps.values(), default=0),
        sum(run.seconds for run in standing.runs),
    )
