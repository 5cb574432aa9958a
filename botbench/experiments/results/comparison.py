"""What the runs of a comparison say: each solver's scores and rank, and who is wrong."""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from botbench.experiments.results.records import (
    REFERENCE,
    Contender,
    Experiment,
    Place,
    SolverRun,
    digest,
)

Key = TypeVar("Key", bound=Hashable)
Item = TypeVar("Item")
INSTANT = 0.001
"""A plan that arrives within so many seconds earns the whole `agile` point."""


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


@dataclass(frozen=True)
class Contradiction:
    """A claim that a checked plan refutes."""

    solver: str
    instance: str
    size: int
    seed: int
    claim: str
    witness: str
    cost: float

    def __str__(self) -> str:
        return (
            f"{self.instance or f'size {self.size}'}, seed {self.seed}: {self.solver} claims "
            f"{self.claim}, but {self.witness} has a valid plan of cost {self.cost:.15g}"
        )


class Best(NamedTuple):
    """The cheapest known plan of an instance."""

    cost: float
    finder: str
    """Of several, the quickest."""
    proved: bool
    detours: int | None


class InstanceScore(NamedTuple):
    """What one solver earns on one instance. The default is that of a failure."""

    solved: bool = False
    proved: bool = False
    quality: float = 0.0
    agile: float = 0.0
    seconds: float | None = None
    """Until its first valid plan, or its proof that there is none. An anytime solver ends later."""
    proof_seconds: float | None = None
    gap: float | None = None
    """The share by which its plan is dearer than the best known: infinite if that costs 0."""


@dataclass(frozen=True)
class SolverStanding:
    """One solver's line of the ranking. docs/scores.md defines the scores."""

    solver: Contender
    rank: int | None
    """Equal qualities share a rank. A solver that cannot run here has none."""
    solved: int
    proved: int
    quality: float
    agile: float
    deepest: int | None
    contradicted: bool
    runs: list[SolverRun] = field(repr=False)
    scores: dict[Place, InstanceScore] = field(repr=False)

    def by_size(self) -> dict[int, list[InstanceScore]]:
        return _by_size(self.scores)


@dataclass(frozen=True)
class Comparison:
    """What `compare` returns: the `standings` of solvers on one set of instances."""

    experiment: Experiment
    standings: list[SolverStanding]
    """The best first."""
    contradictions: list[Contradiction]
    records: list[str]
    """A sentence for each run that beats the reference answer of a suite."""
    places: list[Place] = field(repr=False)
    """The instances that count, with those that lie past every solver's climb."""
    best: dict[Place, Best] = field(repr=False)
    parts: Sequence["Comparison"] = field(default=(), repr=False)
    """If it is a total, the comparison of each family, source or swept value."""
    report: Path | None = None
    chart: Path | None = None

    @property
    def family(self) -> str:
        return self.experiment.levels

    @property
    def runs(self) -> list[SolverRun]:
        return [run for standing in self.standings for run in standing.runs]

    @property
    def ranked(self) -> list[SolverStanding]:
        return [standing for standing in self.standings if standing.rank]


def summarise_comparison(
    experiment: Experiment, solvers: Sequence[Contender], runs: Sequence[SolverRun]
) -> Comparison:
    """Rank the solvers on the instances that all of them were given.

    The runs of any others only serve as evidence: for the best known cost, and against claims.
    """
    by_solver = grouped(runs, lambda run: run.solver)
    given = _given(experiment, solvers, by_solver)
    common = set.intersection(*given.values()) if given else set()
    starved = {run.place for name in given for run in by_solver[name] if run.starved}
    places = sorted(common - starved)
    by_place = {
        place: rivals
        for place, rivals in grouped(runs, lambda run: run.place).items()
        if place in common
    }
    best = {place: found for place, rivals in by_place.items() if (found := _cheapest(rivals))}
    contradictions = [
        Contradiction(run.solver, run.instance, run.size, run.seed, claim, plan.finder, plan.cost)
        for place, plan in sorted(best.items())
        for run in by_place[place]
        if (claim := _false_claim(run, plan.cost))
    ]
    wrong, standings = {each.solver for each in contradictions}, []
    for solver in solvers:
        if own := by_solver.get(solver.name):
            if given.get(solver.name, common) != common:
                own = [run for run in own if run.place in common]
            scores = _scores(own, places, best, experiment.conditions["budget"])
            standings.append(_standing(solver, own, scores, solver.name in wrong))
    of_suite = by_place.values() if experiment.suite else ()
    records = [line for rivals in of_suite for line in _records(rivals, given, best)]
    return Comparison(
        experiment=experiment,
        standings=_ranked(standings, given),
        contradictions=contradictions,
        records=records,
        places=places,
        best=best,
    )


def rankings(
    experiment: Experiment, solvers: Sequence[Contender], runs: Sequence[SolverRun]
) -> list[Comparison]:
    """One for each set of instances that a solver was given, among all who were given those.

    That of the last solver comes first.
    """
    given = _given(experiment, solvers, grouped(runs, lambda run: run.solver))
    sets = dict.fromkeys(frozenset(places) for places in reversed(given.values()))
    groups = [
        [each for each in solvers if places <= given.get(each.name, places)]
        for places in sets or [frozenset()]
    ]
    found = (summarise_comparison(experiment, group, runs) for group in groups)
    return [comparison for comparison in found if comparison.standings]


def combined(parts: Sequence[Comparison]) -> Comparison:
    """The total of several comparisons. It ranks the solvers that ran in all of them."""
    if len(parts) == 1:
        return replace(parts[0], parts=parts)

    def apart(values: dict[Place, Item], part: Comparison) -> dict[Place, Item]:
        """The instances of a sweep differ in nothing but their experiment."""
        label = part.experiment.label
        return {place._replace(family=label): value for place, value in values.items()}

    entries = [(part, standing) for part in parts for standing in part.standings]
    standings, able = [], []
    for name, own in grouped(entries, lambda entry: entry[1].solver.name).items():
        runs = [run for _, each in own for run in each.runs]
        scores = dict(item for part, each in own for item in apart(each.scores, part).items())
        wrong = any(each.contradicted for _, each in own)
        # Sizes of different families do not compare.
        standings.append(replace(_standing(own[0][1].solver, runs, scores, wrong), deepest=None))
        if sum(each.rank is not None for _, each in own) == len(parts):
            able.append(name)
    first = parts[0].experiment
    names = dict.fromkeys(part.experiment.suite or part.family for part in parts)
    return Comparison(
        experiment=replace(first, levels=", ".join(names), size_name="size", sizes=()),
        standings=_ranked(standings, able),
        contradictions=[each for part in parts for each in part.contradictions],
        records=[each for part in parts for each in part.records],
        places=[place for part in parts for place in apart(dict.fromkeys(part.places), part)],
        best=dict(item for part in parts for item in apart(part.best, part).items()),
        parts=parts,
    )


def series(comparisons: Iterable[Comparison]) -> list[Comparison]:
    """The total of each suite and each sweep among them."""

    def shared(comparison: Comparison) -> str:
        experiment = comparison.experiment
        conditions = experiment.conditions | {
            "settings": experiment.settings | {experiment.sweep: ""}
        }
        return digest(experiment.suite or experiment.levels, conditions)

    members = (each for each in comparisons if each.experiment.suite or each.experiment.sweep)
    groups = (group for group in grouped(members, shared).values() if len(group) > 1)
    return [combined(sorted(group, key=_place_in_series)) for group in groups]


def _place_in_series(comparison: Comparison) -> tuple[float, str]:
    try:
        return float(comparison.experiment.swept_value), ""
    except ValueError:
        return 0, comparison.experiment.swept_value or comparison.family


def _given(
    experiment: Experiment, solvers: Sequence[Contender], by_solver: dict[str, list[SolverRun]]
) -> dict[str, set[Place]]:
    """For each solver that can run, the instances that it ran or that lie past its climb."""
    own = {
        each.name: by_solver[each.name]
        for each in solvers
        if any(run.status != "unavailable" for run in by_solver.get(each.name, ()))
    }
    given = {name: {run.place for run in runs} for name, runs in own.items()}
    if not own or (experiment.sizes is not None and not experiment.sizes):
        return given
    known = {(place.size, place.seed): place for places in given.values() for place in places}
    sizes = {size for size, _ in known}
    tops = {name: max(grouped(runs, lambda run: run.size).items())[1] for name, runs in own.items()}
    # Without a recorded ladder the runs are of format 1, where one failed seed ended a climb.
    fallen = {
        name
        for name, top in tops.items()
        if any(run.failed for run in top)
        and (experiment.sizes is None or not any(run.answered for run in top))
    }
    if all(name in fallen for name, top in tops.items() if top[0].size == max(sizes)):
        sizes.update(experiment.sizes or ())
    for name in fallen:
        given[name].update(
            known.get((size, run.seed)) or run.place._replace(size=size, instance="")
            for run in tops[name]
            for size in sizes
            if size > run.size
        )
    return given


def _dearer(value: float | None, cost: float) -> bool:
    if value is None or value <= cost:
        return False
    exact = value == int(value) and cost == int(cost)
    return exact or not math.isclose(value, cost, rel_tol=1e-9)


def _cheapest(runs: list[SolverRun]) -> Best | None:
    plans = [run for run in runs if run.solved]
    if not plans:
        return None
    run = min(plans, key=lambda run: (run.cost, run.seconds))
    proved = any(each.status == "optimal" and not _dearer(each.cost, run.cost) for each in plans)
    return Best(run.cost, run.solver, proved, run.detours)


def _false_claim(run: SolverRun, cheapest: float) -> str | None:
    if run.status == "unsolvable":
        return "that there is no plan"
    if run.status == "optimal" and _dearer(run.cost, cheapest):
        return f"that {run.cost:.15g} is optimal"
    if _dearer(run.bound, cheapest):
        return f"a lower bound of {run.bound:.15g}"
    return None


def _records(rivals: list[SolverRun], names: Container[str], best: dict[Place, Best]) -> list[str]:
    known = next((run for run in rivals if run.solver == REFERENCE), None)
    if known is None:
        return []
    plan, lines = best.get(known.place), []
    for run in (run for run in rivals if run.solver in names):
        gains = []
        if run.solved and (not known.solved or _dearer(known.cost, run.cost)):
            before = f"{known.cost:.15g}" if known.solved else "none"
            gains.append(f"a plan of cost {run.cost:.15g} against {before}")
        if known.status != "unsolvable" and not (plan and _false_claim(run, plan.cost)):
            if run.status == "unsolvable":
                gains.append("a proof that there is no plan")
            elif _dearer(run.bound, known.bound or 0):
                gains.append(f"a lower bound of {run.bound:.15g} against {known.bound or 0:.15g}")
        if gains:
            lines.append(f"{run.solver} beats the reference on {run.instance}: {', '.join(gains)}")
    return lines


def _scores(
    runs: list[SolverRun], places: list[Place], best: dict[Place, Best], budget: float
) -> dict[Place, InstanceScore]:
    scores = dict.fromkeys(places, InstanceScore())
    for run in runs:
        if (place := run.place) not in scores:
            continue
        gap: float | None
        if run.solved:
            least = best[place].cost
            quality, gap = 1.0, 0.0
            if _dearer(run.cost, least):
                quality, gap = least / run.cost, run.cost / least - 1 if least else math.inf
            proved = run.status == "optimal" and not gap
            first = run.seconds if run.first_plan_seconds is None else run.first_plan_seconds
        elif run.status == "unsolvable" and place not in best:
            proved, quality, first, gap = True, 1.0, run.seconds, None
        else:
            continue
        times = first, run.seconds if proved else None
        scores[place] = InstanceScore(True, proved, quality, _agile(first, budget), *times, gap)
    return scores


def _agile(seconds: float, budget: float) -> float:
    if seconds <= INSTANT:
        return 1.0
    return 1 - math.log(seconds / INSTANT, budget / INSTANT) if seconds < budget else 0.0


def _by_size(scores: dict[Place, InstanceScore]) -> dict[int, list[InstanceScore]]:
    sizes = defaultdict(list)
    for place, score in scores.items():
        sizes[place.size].append(score)
    return dict(sizes)


def _standing(
    solver: Contender, runs: list[SolverRun], scores: dict[Place, InstanceScore], wrong: bool
) -> SolverStanding:
    mostly_solved = (
        size
        for size, seeds in _by_size(scores).items()
        if 2 * sum(score.solved for score in seeds) > len(seeds)
    )
    return SolverStanding(
        solver=solver,
        rank=None,
        solved=sum(score.solved for score in scores.values()),
        proved=sum(score.proved for score in scores.values()),
        quality=math.fsum(score.quality for score in scores.values()),
        agile=math.fsum(score.agile for score in scores.values()),
        deepest=max(mostly_solved, default=None),
        contradicted=wrong,
        runs=sorted(runs, key=lambda run: run.place),
        scores=scores,
    )


def _ranked(standings: list[SolverStanding], able: Container[str]) -> list[SolverStanding]:
    rivals = [each.quality for each in standings if each.solver.name in able]
    ranked = [
        replace(each, rank=1 + sum(other > each.quality for other in rivals))
        if each.solver.name in able
        else each
        for each in standings
    ]
    return sorted(ranked, key=lambda each: (each.rank or math.inf, -each.proved, -each.agile))
